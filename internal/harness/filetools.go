package harness

func (k *kit) addFileTools() error { return nil }
