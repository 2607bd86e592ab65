package activities

import "unrecall/internal/engine"

// What the activities take and return. The engine defines and describes them.
type (
	Stores       = engine.Stores
	Step         = engine.Step
	Brief        = engine.Brief
	Resolver     = engine.Resolver
	Purpose      = engine.Purpose
	Search       = engine.Search
	Wave         = engine.Wave
	ScanRef      = engine.ScanRef
	Read         = engine.Read
	Plan         = engine.Plan
	Signal       = engine.Signal
	Decided      = engine.Decided
	Stage        = engine.Stage
	Controls     = engine.Controls
	Verification = engine.Verification
	Event        = engine.Event
	Act          = engine.Act
	Ending       = engine.Ending
	RecheckPlan  = engine.RecheckPlan
)

// The purposes of a search.
const (
	ToIdentify = engine.ToIdentify
	ToVerify   = engine.ToVerify
	ToSweep    = engine.ToSweep
)
