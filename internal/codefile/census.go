package codefile

import "maps"

// minOthers is how many rows it takes to show a pattern, except to a row that may be the header.
const minOthers = 3

// census counts a file's rows by their shapes, in memory that does not grow with the file.
type census struct {
	counts map[shape]int
	// noDigitAt has a bit for each place at which some row with digits has none.
	noDigitAt uint64
}

func (c *census) add(s shape, digitPlaces uint64) {
	c.counts[s]++
	if s.has(digit) {
		c.noDigitAt |= ^digitPlaces
	}
}

func (c *census) count(matches func(shape) bool) (rows int) {
	for s, n := range c.counts {
		if matches(s) {
			rows += n
		}
	}
	return rows
}

func (c *census) with(t traits) int { return c.count(func(s shape) bool { return s.has(t) }) }
func (c *census) all() int          { return c.count(func(shape) bool { return true }) }

// oddShapes takes away the rows that are odd by their characters, so that they hide no row that is odd by its length.
func (c *census) oddShapes() map[shape]doubt {
	odd := map[shape]doubt{}
	for _, doubtOf := range []func(shape) doubt{c.doubtOfCharacters, c.doubtOfPattern} {
		for s := range c.counts {
			if found := doubtOf(s); found != "" {
				odd[s] = found
			}
		}
		maps.DeleteFunc(c.counts, func(s shape, _ int) bool { return odd[s] != "" })
	}
	return odd
}

func (c *census) doubtOfCharacters(own shape) doubt {
	switch all := c.all(); {
	case own.has(crosses) && 100*c.with(crosses) >= all: // a few in a million random codes have them by chance
		return masked
	case own.has(zeros) && c.with(zeros) == all && all >= minOthers:
		return rounded
	case own.has(label), own.has(foreign) && 2*c.with(foreign) <= all,
		own.has(lower) && !own.has(digit) && 2*c.with(lower) <= all:
		return word
	}
	return ""
}

func (c *census) doubtOfPattern(own shape) doubt {
	// Random codes often have no digit, but then the others have theirs in no fixed place.
	hasFixedDigit := ^c.noDigitAt != 0 && c.with(digit) >= minOthers && 2*c.with(digit) > c.all()
	sameLength := c.count(func(s shape) bool { return s.length == own.length })
	if hasFixedDigit && !own.has(digit) && 2*sameLength > c.all() {
		return word
	}
	if c.all() > minOthers && c.hasRareLength(own) {
		return otherLength
	}
	return ""
}

func (c *census) hasRareLength(own shape) bool {
	const minBatch = 10 // rows of one length that have both letters and digits
	byLength, commonest, all := map[int32]int{}, 0, c.all()
	for s, n := range c.counts {
		byLength[s.length] += n
		commonest = max(commonest, byLength[s.length])
	}
	isFew := func(rows int) bool { return rows == 1 || 10*rows <= all }
	batch := c.count(func(s shape) bool { return s.length == own.length && s.has(digit) && s.has(letter) })
	isRare := isFew(byLength[own.length]) && byLength[own.length] < commonest && batch < minBatch
	isLoneWordOrNumber := !own.has(digit) && isFew(all-c.with(digit)) || !own.has(letter) && isFew(all-c.with(letter))
	return isRare && (2*commonest > all || isLoneWordOrNumber)
}

// mayBeHeading is for a first row that is not odd. Less sets that apart, as a heading is likely there.
func (c *census) mayBeHeading(own shape) bool {
	const cases = upper | lower
	isOnlyWord := !own.has(digit) && c.all() > 1 && c.with(digit) == c.all()-1
	withBothCases := c.count(func(s shape) bool { return s.traits&cases == cases })
	hasOwnCase := own.traits&cases == cases && withBothCases == 1 && c.all() > minOthers
	return isOnlyWord || hasOwnCase || c.hasRareLength(own)
}
