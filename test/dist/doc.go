// Package dist tests imback as people get it: from a release archive and from a
// clone, installed outside the checkout.
package dist
