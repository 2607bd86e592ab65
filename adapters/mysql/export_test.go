package mysql

// The tests' tables are small, and should be split all the same.
func init() { smallestRange = 16 << 10 }
