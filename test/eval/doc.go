// Package eval measures retrieval through the real prompt hook, one process for
// each query, and prints it beside the published baselines. It runs only when
// IMBACK_EVAL is set, as `make eval` does.
package eval
