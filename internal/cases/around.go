package cases

import (
	"context"
	"slices"

	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/plan"
)

const noteGraph = "graph"

// graphIndex maps each graph node in the manifest to its edges, by item number. An edge's ends are
// encrypted in the casefile, so SQL cannot do this join. The index is built once for each search.
type graphIndex struct {
	Pass  int
	Edges map[int][]int
	// OfSubject lists, in ascending order, the edges that touch the subject's own nodes.
	OfSubject []int
}

func (v *view) readGraph(ctx context.Context) (index graphIndex, err error) {
	if err := v.Note(ctx, noteGraph, &index); err != nil || index.Edges != nil && index.Pass == v.Pass {
		return index, err
	}
	index = graphIndex{Pass: v.Pass, Edges: map[int][]int{}}
	nodes := map[[2]string]*plan.Item{} // the latest node for each destination and key
	err = v.EachItem(ctx, casefile.Filter{Layer: config.Node}, func(node *plan.Item) {
		if at := [2]string{node.Destination, node.Facts.Key}; nodes[at] == nil || nodes[at].Seen <= node.Seen {
			nodes[at] = node
		}
	})
	if err != nil {
		return index, err
	}
	err = v.EachItem(ctx, casefile.Filter{Layer: config.Edge}, func(edge *plan.Item) {
		for _, end := range edge.Facts.Ends {
			node := nodes[[2]string{edge.Destination, end}]
			if node == nil {
				continue
			}
			if index.Edges[node.N] = append(index.Edges[node.N], edge.N); node.Facts.IsSubject {
				index.OfSubject = append(index.OfSubject, edge.N)
			}
		}
	})
	if err != nil {
		return index, err
	}
	return index, v.SetNote(ctx, noteGraph, index)
}

// around returns the items that a decision on each of heads would affect, by the head's number: the
// items that follow the head, and the edges of any graph node among the head and its followers.
func (v *view) around(ctx context.Context, heads []filed) (map[int][]filed, error) {
	var err error
	if v.followers == nil {
		if v.followers, err = v.Followers(ctx); err != nil {
			return nil, err
		}
	}
	var numbers []int
	for _, head := range heads {
		numbers = append(numbers, v.followers[head.N]...)
	}
	followers, err := v.load(ctx, numbers)
	if err != nil {
		return nil, err
	}
	nodes := slices.DeleteFunc(slices.Concat(heads, followers), func(it filed) bool { return it.Layer != config.Node })
	if len(nodes) > 0 && v.graph.Edges == nil {
		if v.graph, err = v.readGraph(ctx); err != nil {
			return nil, err
		}
	}
	// touches maps each edge to the items under review whose decision applies to one of the edge's two nodes. A node's Head is that item:
	// the node itself, or the item whose decision the node follows.
	touches := map[int][]int{}
	numbers = nil
	for _, node := range nodes {
		for _, edge := range v.graph.Edges[node.N] {
			if !slices.Contains(touches[edge], node.Head()) {
				touches[edge], numbers = append(touches[edge], node.Head()), append(numbers, edge)
			}
		}
	}
	edges, err := v.load(ctx, numbers)
	if err != nil {
		return nil, err
	}
	around := map[int][]filed{}
	for _, it := range followers {
		if !slices.Contains(touches[it.N], it.Lead) {
			around[it.Lead] = append(around[it.Lead], it)
		}
	}
	for _, edge := range edges {
		_, edge.ofSubject = slices.BinarySearch(v.graph.OfSubject, edge.N)
		for _, head := range touches[edge.N] {
			if edge.State != plan.Changed {
				around[head] = append(around[head], edge)
			}
		}
	}
	return around, nil
}
