package harness

func (k *kit) addForeground() error { return nil }
