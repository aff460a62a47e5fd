// Command empty is the yardstick for the hooks' speed.
package main

func main() {}
