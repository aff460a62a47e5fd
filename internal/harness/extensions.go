package harness

func (k *kit) addExtensions() error { return nil }
