package tool

// Subagent is a role that an errand or a fork can be given by name.
type Subagent struct {
	// Description is one line, which tells a model when to use it.
	Name, Description string
	// Instructions follow the sub-run's system prompt. They are ready for a model.
	Instructions string
	// Tools, if there are any, name the only tools that the sub-run may use.
	Tools []string
}
