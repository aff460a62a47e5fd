// Package identity keeps who the assistant is: the user's roots and voice, which
// it cannot change, and its own living page and carried note, which it can. It
// also measures how the assistant writes, and only reports what it finds.
package identity
