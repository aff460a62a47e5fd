package harness

func (k *kit) addBridges() error { return nil }
