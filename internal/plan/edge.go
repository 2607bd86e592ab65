package plan

import "unrecall/internal/plan/finding"

// edge plans a graph edge according to its two nodes. It returns false if they do not affect it.
func (s *settler) edge(it *Item, own ownFindings) (Verdict, bool) {
	var pending *Item
	for _, key := range it.Facts.Ends {
		// A graph reuses the ids of deleted nodes, so ignore a node that was last seen before this edge.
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
			v.Parents = []int{node.N} // the node is read again first, and may stay if it has changed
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
