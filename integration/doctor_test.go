package integration

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// sectionOn returns what doctor printed under the heading of one node.
func sectionOn(node *redistest.Server, output string) string {
	_, rest, _ := strings.Cut(output, "Redis at "+node.Addr())
	section, _, _ := strings.Cut(rest, "\nRedis at ")
	return section
}

func TestDoctorVisitsReplicas(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	findsTheFlaws := func(t *testing.T, url string, replica *redistest.Server) {
		output, _ := apitest.Run(t, nil, "doctor", "--redis", url)
		assert.Regexp(t, `(?s)a replica.*ok +version.*ok +eviction.* persistence`, sectionOn(replica, output), output)

		replica.Do("config", "set", "maxmemory-policy", "allkeys-lru", "appendonly", "no")
		output, status := apitest.Run(t, nil, "doctor", "--redis", url)
		assert.Equal(t, 1, status)
		assert.Regexp(t, `UNSAFE +eviction .*allkeys-lru`, sectionOn(replica, output), output)
		assert.Regexp(t, `(WARNING|UNSAFE) +persistence`, sectionOn(replica, output), output)
		replica.Do("config", "set", "maxmemory-policy", "noeviction")
	}
	t.Run("Sentinel and plain", func(t *testing.T) {
		d := newSentinel(t, redistest.Options{}).expectNoFaults()
		findsTheFlaws(t, d.url, d.nodes[1])
		findsTheFlaws(t, d.nodes[0].URL(), d.nodes[2])

		d.nodes[1].Do("acl", "setuser", "app", "resetpass", ">another")
		output, _ := apitest.Run(t, nil, "doctor", "--redis", d.url)
		assert.Regexp(t, `WARNING +access .*WRONGPASS`, sectionOn(d.nodes[1], output), output)
	})
	t.Run("Cluster", func(t *testing.T) {
		d := newCluster(t, redistest.Options{}, 1).expectNoFaults()
		findsTheFlaws(t, d.url, d.nodes[4])

		d.nodes[0].Do("config", "set", "cluster-require-full-coverage", "no")
		output, _ := apitest.Run(t, nil, "doctor", "--redis", d.url)
		assert.Regexp(t, `ok +coverage`, sectionOn(d.nodes[0], output), output)
		for _, node := range d.nodes[1:] {
			assert.Contains(t, sectionOn(node, output), "Set cluster-require-full-coverage no")
		}
	})
}

func TestDoctorSurveysOnce(t *testing.T) {
	t.Parallel()
	node := redistest.StartDurable(t)
	proxy := redistest.NewProxy(t, node.Addr())
	var surveys atomic.Int64
	proxy.Watch(func(command []string) {
		if strings.EqualFold(fmt.Sprint(command), "[config get *]") {
			surveys.Add(1)
		}
	})
	output, _ := apitest.Run(t, nil, "doctor", "--redis", proxy.URL())
	assert.Contains(t, output, "no data needs a migration")
	assert.EqualValues(t, 1, surveys.Load())
}
