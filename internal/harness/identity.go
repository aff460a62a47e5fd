package harness

func (k *kit) addIdentity() error { return nil }
