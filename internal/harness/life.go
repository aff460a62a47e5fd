package harness

func (k *kit) addLife() error { return nil }
