package api

// RouteRoles returns the names of the roles that each route accepts, by its method and path.
func RouteRoles() map[string][]string {
	byRoute := map[string][]string{}
	for _, r := range routes {
		if r.access == anyone {
			byRoute[r.name()] = []string{"anyone"}
			continue
		}
		for _, candidate := range append([]role{shopper}, keyRoles...) {
			if candidate.mayUse(r.access) {
				byRoute[r.name()] = append(byRoute[r.name()], roleNames[candidate])
			}
		}
	}
	return byRoute
}
