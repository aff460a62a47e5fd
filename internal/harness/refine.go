package harness

func (k *kit) addRefinement() error { return nil }
