package codefile

// census counts the forms of all the cells in a column. In a long file it shows what is rare, wherever that is,
// and a second batch or a subtotal does not blind it as it does a comparison with every other cell.
type census struct {
	total    int
	byLength [maxJudgedBytes + 1]int
	byTraits [1 << 8]int

	// These are set by close.
	rare traits
	// shortest is that of the few lengths which nearly all have, or 0 if there are no such lengths.
	shortest   int
	allLetters bool // nearly
}

const (
	// minCensus is how many cells it takes for one to be rare.
	minCensus = 20
	// rarity is one in how many.
	rarity = 10
	// maxBatches is how many lengths a file of codes that programs made may have.
	maxBatches = 3
)

func (c *census) add(cell string) {
	if cell == "" || len(cell) > maxJudgedBytes {
		return
	}
	c.total++
	c.byLength[min(lengthOf(cell), maxJudgedBytes)]++
	c.byTraits[traitsOf(cell)]++
}

func (c *census) isRare(count int) bool { return count*rarity <= c.total }

func (c *census) countWith(wanted traits) (count int) {
	for t, n := range c.byTraits {
		if traits(t)&wanted != 0 {
			count += n
		}
	}
	return count
}

func (c *census) close() {
	for _, t := range []traits{lower, foreign, space, mark} {
		if c.isRare(c.countWith(t)) {
			c.rare |= t
		}
	}
	c.allLetters = c.isRare(c.total - c.countWith(letter))
	batches, covered := 0, 0
	for length := len(c.byLength) - 1; length > 0; length-- {
		if !c.isRare(c.byLength[length]) {
			batches++
			covered += c.byLength[length]
			c.shortest = length
		}
	}
	if batches > maxBatches || !c.isRare(c.total-covered) {
		c.shortest = 0
	}
}

// doubts reports whether a cell is of a rare form that codes seldom have.
func (c *census) doubts(cell string) bool {
	if c.total < minCensus || len(cell) > maxJudgedBytes {
		return false
	}
	own := traitsOf(cell)
	rare := own & c.rare
	length := min(lengthOf(cell), maxJudgedBytes)
	switch {
	case rare&(foreign|space) != 0, rare&lower != 0 && isWord(cell):
		return true
	case c.shortest == 0:
		return false
	case rare&mark != 0:
		return true
	case !c.isRare(c.byLength[length]):
		return false
	}
	isMuchShorter := 2*length <= c.shortest && c.shortest >= longCode
	return isWord(cell) || isMuchShorter || rare&lower != 0 || c.allLetters && own&letter == 0
}
