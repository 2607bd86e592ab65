package engine

// PlanInBatchesOf makes the engine treat a small manifest as it treats a large one.
func (e *Engine) PlanInBatchesOf(items int) { e.planBatch = items }
