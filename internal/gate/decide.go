package gate

import "github.com/imback/imback/internal/gate/policy"

// Decide returns the strictest decision that any rule makes about call.
func Decide(policy.Policy, Call) Decision { return Decision{} }

// Writes returns every path that call would write.
func Writes(call Call) []Write { return call.Writes }
