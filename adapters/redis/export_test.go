package redis

import goredis "github.com/redis/go-redis/v9"

// AddHook lets a test come between the store and its server.
func (s *Store) AddHook(hook goredis.Hook) { s.seed.AddHook(hook) }
