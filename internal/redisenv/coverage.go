package redisenv

// coverage judges whether a Cluster's node serves its own slots while another shard is down.
// It has nothing to say of any other node, or if the setting is hidden.
func (n node) coverage() []Finding {
	required, isKnown := n.config["cluster-require-full-coverage"]
	if n.info["cluster_enabled"] != "1" || !isKnown {
		return nil
	}
	f := Finding{Topic: "coverage", Fact: "it goes on serving while another shard is down."}
	if required == "yes" {
		f.Level = Note
		f.Fact = "it refuses every call while any shard is down, so its leases can expire too."
		f.Fix = "Set cluster-require-full-coverage no on every node."
	}
	return []Finding{f}
}
