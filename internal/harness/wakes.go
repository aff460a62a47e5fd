package harness

func (k *kit) addWakes() error { return nil }
