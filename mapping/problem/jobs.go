package problem

// The problems of whether a job runs at all.

// LeaderFailed is a job that comes after one which has failed.
func LeaderFailed(leader string) Problem {
	return word("leader_failed", Error, "it did not run, because it comes after %s, which failed", leader)
}

// NotInSandbox is an import whose warehouse a sandbox must not touch.
func NotInSandbox(target, warehouse string) Problem {
	return word("not_in_sandbox", Info,
		"nothing was loaded, because the target %s has a sandbox and does not override the warehouse %s", target,
		warehouse)
}

// UndoUnderOtherTarget is an undo of a run that another target made.
func UndoUnderOtherTarget(run, target string) Problem {
	if target == "" {
		return word("other_target", Error, "the run %s wrote outside the sandbox; undo it under a target that has none",
			run)
	}
	return word("other_target", Error, "the run %s was under the target %s; undo it with --target %[2]s", run, target)
}
