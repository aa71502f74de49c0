//go:build !unix

package main

func awaitNoReader() bool { return false }
