package plan

import "unrecall/internal/plan/finding"

// edge plans an edge by its ends. It reports false if they have no bearing on it.
func (s *settler) edge(it *Item, own ownFindings) (Verdict, bool) {
	var pending *Item
	for _, key := range it.Facts.Ends {
		// A graph reuses the ids of deleted nodes, so only a node seen with this edge is its end.
		node := s.nodes[link{it.Destination, key}]
		if node == nil || node.Seen < it.Seen {
			continue
		}
		switch s.settle(node); {
		case node.deleted():
			v := follow(node, finding.Edge)
			if it.Facts.OtherOwner && !s.reviewed(node) {
				it.Empty = true // an edge cannot outlive its node, so there is nothing to rewrite
				v = s.decide(it, mixed|finding.Edge|finding.OtherOwner)
			}
			v.Parents = []int{node.N} // so that it is read again first: if it has changed, it may stay
			return v, true
		case node.Facts.IsSubject:
			return follow(node, finding.Edge), true
		case node.unsettled():
			pending = node
		}
	}
	if pending != nil && own.class == "" && len(s.parents(it, own)) == 0 {
		return Verdict{State: Following, Lead: pending.Head()}, true
	}
	return Verdict{}, false
}
