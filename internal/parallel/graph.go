package parallel

import (
	"cmp"
	"container/heap"
	"slices"
	"sort"
	"sync"
)

// Graph runs tasks that wait for one another, so that a stage that is serial,
// such as inflating, overlaps the stages after it. The zero value is empty. Its
// methods are for one goroutine, and not for its tasks.
type Graph struct {
	tasks []*Task
}

// Task is a piece of work in a Graph. A nil Task counts as done.
type Task struct {
	do          func() error
	after       []*Task
	rank, order int
	done        bool

	// These hold during a Run.
	waitsFor int
	frees    []*Task
}

// Add adds a task that starts once those in after are done. Of the tasks that
// could start, that of the lowest rank does, and of those the first added.
func (g *Graph) Add(rank int, do func() error, after ...*Task) *Task {
	t := &Task{do: do, after: after, rank: rank, order: len(g.tasks)}
	g.tasks = append(g.tasks, t)
	return t
}

// Len returns the number of tasks that have been added.
func (g *Graph) Len() int { return len(g.tasks) }

// Truncate forgets all but the first n tasks.
func (g *Graph) Truncate(n int) {
	g.tasks = slices.Delete(g.tasks, n, len(g.tasks))
	for _, t := range g.tasks {
		t.frees = nil
	}
}

// Run does all tasks on at most this many threads. After an error it starts no more.
func (g *Graph) Run(threads int) error { return g.RunUntil(threads, func() bool { return false }) }

// RunUntil is Run, but starts no task once enough holds. A later run does the rest.
func (g *Graph) RunUntil(threads int, enough func() bool) error {
	var (
		mu      sync.Mutex
		changed = sync.NewCond(&mu)
		running int
		failure error
	)
	ready, left := g.link()
	threads = min(threads, left)
	For(threads, threads, func(int) {
		mu.Lock()
		for failure == nil && !enough() && len(ready)+running > 0 {
			if len(ready) == 0 {
				changed.Wait()
				continue
			}
			t := heap.Pop(&ready).(*Task)
			running++
			mu.Unlock()
			err := t.do()
			mu.Lock()
			running--
			// Dropping the function frees whatever only it still holds.
			t.done, t.do, failure = true, nil, cmp.Or(failure, err)
			for _, next := range t.frees {
				if next.waitsFor--; next.waitsFor == 0 {
					heap.Push(&ready, next)
				}
			}
			// This thread takes one task itself, and wakes a thread for each other.
			for range min(len(ready), threads-running) - 1 {
				changed.Signal()
			}
		}
		changed.Broadcast()
		mu.Unlock()
	})
	return failure
}

// link returns the tasks that can start, and how many are not yet done.
func (g *Graph) link() (ready queue, left int) {
	for _, t := range g.tasks {
		if t.done {
			continue
		}
		left++
		t.waitsFor, t.frees = 0, nil
		for _, earlier := range t.after {
			if earlier != nil && !earlier.done {
				t.waitsFor++
				earlier.frees = append(earlier.frees, t)
			}
		}
		if t.waitsFor == 0 {
			heap.Push(&ready, t)
		}
	}
	return ready, left
}

type queue []*Task

func (q *queue) Len() int      { return len(*q) }
func (q *queue) Swap(i, j int) { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }
func (q *queue) Push(t any)    { *q = append(*q, t.(*Task)) }

func (q *queue) Less(i, j int) bool {
	a, b := (*q)[i], (*q)[j]
	return a.rank < b.rank || a.rank == b.rank && a.order < b.order
}

func (q *queue) Pop() any {
	t := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return t
}

// Band is the rows of an image from the last band's End up to its own.
type Band struct {
	End  int
	Task *Task // after which they can be read
}

// Bands says when each row of an image can be read, from the top. With none, all can.
type Bands []Band

// Find returns the index of the band that holds row y.
func (b Bands) Find(y int) int {
	return sort.Search(len(b), func(i int) bool { return b[i].End > y })
}

// Tasks returns those that make the rows from one up to another.
func (b Bands) Tasks(from, to int) (tasks []*Task) {
	for _, band := range b[b.Find(from):] {
		if tasks = append(tasks, band.Task); band.End >= to {
			break
		}
	}
	return tasks
}
