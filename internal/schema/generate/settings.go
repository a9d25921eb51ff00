package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/firstcome-go/firstcome/internal/schema"
)

// settingCode has the Go that carries one kind of setting from each layer to the next. In an expression, $value is
// the field of the layer before, $name and $flag are the setting's names, and $default is its default.
type settingCode struct {
	// In package coupon.
	specToUpdate, updateToArgument, viewToCampaign string
	// In package api.
	wireToSpec, wireToUpdate string
	// On the command line.
	flagType, flagToSpec, flagToUpdate, show string
	// isClearable says that null in HTTP, and --clear, unset it.
	isClearable bool
}

var settingCodes = map[schema.SettingKind]settingCode{
	schema.FlagSetting: {
		specToUpdate: "unlessZero($value)", updateToArgument: "$value", viewToCampaign: "$value",
		wireToSpec: "$value", wireToUpdate: "$value",
		flagType: "bool", flagToSpec: "orZero($value)", flagToUpdate: "$value",
		show: "strconv.FormatBool($value)",
	},
	schema.LimitSetting: {
		specToUpdate: "unlessNoLimit($value)", updateToArgument: "storedLimit($value, $default)",
		viewToCampaign: "int($value)",
		wireToSpec:     "*x.limit($name, &$value, coupon.Unlimited)",
		wireToUpdate:   "x.limit($name, $value, coupon.Unlimited)",
		flagType:       "int", flagToSpec: "orZero($value)", flagToUpdate: "$value",
		show: "limitOf($value)",
	},
	schema.TimeSetting: {
		specToUpdate: "unlessZero($value)", updateToArgument: "$value", viewToCampaign: "$value",
		wireToSpec: "$value", wireToUpdate: "changed($value)",
		flagType: "time.Time", flagToSpec: "orZero($value)", flagToUpdate: "changeOf($value, $flag, cleared)",
		show: "localTime($value)", isClearable: true,
	},
	schema.DurationSetting: {
		specToUpdate: "unlessZero($value)", updateToArgument: "$value", viewToCampaign: "$value",
		wireToSpec: "time.Duration($value)", wireToUpdate: "(*time.Duration)(changed($value))",
		flagType: "time.Duration", flagToSpec: "wire.Duration(orZero($value))",
		flagToUpdate: "changeOf((*wire.Duration)($value), $flag, cleared)",
		show:         "durationOf($value)", isClearable: true,
	},
	schema.TextSetting: {
		specToUpdate: "unlessZero($value)", updateToArgument: "$value", viewToCampaign: "$value",
		wireToSpec: "$value", wireToUpdate: "changed($value)",
		flagType: "string", flagToSpec: "orZero($value)", flagToUpdate: "changeOf($value, $flag, cleared)",
		show: `cmp.Or($value, "-")`, isClearable: true,
	},
	schema.ObjectSetting: {
		specToUpdate: "unlessZero($value)", updateToArgument: "(*string)($value)", viewToCampaign: "Metadata($value)",
		wireToSpec: "$value", wireToUpdate: "changed($value)",
		flagType: "string", flagToSpec: "wire.Metadata(orZero($value))",
		flagToUpdate: "changeOf((*wire.Metadata)($value), $flag, cleared)",
		show:         `cmp.Or(string($value), "-")`, isClearable: true,
	},
}

// setting is a setting with its code.
type setting struct {
	schema.Setting
	settingCode
}

func allSettings() (all []setting) {
	for _, declared := range schema.Settings {
		code := settingCodes[declared.Kind]
		if declared.Default != 0 {
			// Leaving such a limit out is not the same as having none. HTTP has a pointer, and Go has Unlimited.
			code.specToUpdate = "&$value"
			code.viewToCampaign = "cmp.Or(int($value), Unlimited)"
			code.wireToSpec = "valueOr(x.limit($name, $value, coupon.Unlimited), 0)"
			code.flagToSpec = "$value"
		}
		all = append(all, setting{declared, code})
	}
	return all
}

// specSettings are those that a new campaign can be given.
func specSettings() (some []setting) {
	for _, s := range allSettings() {
		if !s.UpdateOnly {
			some = append(some, s)
		}
	}
	return some
}

// goName names the setting's field in the public structs.
func (s setting) goName() (name string) {
	for word := range strings.SplitSeq(s.Name, "_") {
		name += exported(word)
	}
	return name
}

func (s setting) flag() string { return strings.ReplaceAll(s.Name, "_", "-") }

// expand fills in an expression of [settingCode].
func (s setting) expand(expression, value string) string {
	return strings.NewReplacer(
		"$value", value,
		"$name", fmt.Sprintf("%q", s.Name),
		"$flag", fmt.Sprintf("%q", s.flag()),
		"$default", fmt.Sprint(s.Default),
	).Replace(expression)
}

// addSettings adds the files that follow from a campaign's settings.
func addSettings(files map[string]string) error {
	files["lua/coupon/gen/settings.lua"] = luaSettings()
	files["lua/coupon/gen/settings_text.lua"] = luaSettingsText()
	var libraryErr, apiErr, commandErr error
	files["coupon/settings.gen.go"], libraryErr = formatGo(librarySettings())
	files["api/settings.gen.go"], apiErr = formatGo(apiSettings())
	files["cmd/firstcome/settings.gen.go"], commandErr = formatGo(commandSettings())
	return errors.Join(libraryErr, apiErr, commandErr)
}

func luaSettings() string {
	var s source
	s.line("-- %s\n-- A campaign's settings.\n\nlocal all = {", notice)
	for _, each := range schema.Settings {
		s.line("  { name = '%s', field = '%s', inDetails = %t, needsWaves = %t },",
			each.Name, each.Field, each.InDetails(), each.NeedsWaves)
	}
	s.line("}\n\nreturn { all = all }")
	return s.String()
}

// luaSettingsText is a module of its own, as every read of a campaign's version loads it.
func luaSettingsText() string {
	var values []string
	for _, each := range schema.Settings {
		value := "campaign." + each.Field
		switch {
		case each.InDetails():
			value = "details." + each.Field
		case each.Kind == schema.FlagSetting:
			value = fmt.Sprintf("(%s and '1' or '0')", value)
		default:
			value = fmt.Sprintf("(%[1]s == 0 and '0' or digits(%[1]s))", value)
		}
		values = append(values, value)
	}
	var s source
	s.line("-- %s\n-- The values of a campaign's settings, as one text.\n", notice)
	s.line("local digits = require('core.store.text').digits\n\nlocal function of(campaign, details)")
	s.wrapped("  return ", values, " .. PART .. ", "")
	s.line("end\n\nreturn { of = of }")
	return s.String()
}

const module = "github.com/firstcome-go/firstcome/"

func goHeader(s *source, name string, standard, own []string) {
	s.line("// %s\n\npackage %s\n\nimport (", notice, name)
	for _, path := range standard {
		s.line("%q", path)
	}
	s.line("")
	for _, path := range own {
		s.line("%q", module+path)
	}
	s.line(")\n")
}

func librarySettings() string {
	var s source
	goHeader(&s, "coupon", []string{"cmp"}, []string{"internal/codec", "internal/script/couponscript"})

	s.line("// givenSettings returns the update that gives a blank campaign these settings.")
	s.line("func (s CampaignSpec) givenSettings() (u CampaignUpdate) {")
	for _, each := range specSettings() {
		s.line("u.%s = %s", each.goName(), each.expand(each.specToUpdate, "s."+each.goName()))
	}
	s.line("return u\n}\n")

	s.line("func (u CampaignUpdate) settingsArgs() (args couponscript.SettingsArgs) {")
	for _, each := range allSettings() {
		s.line("args.%s = %s", exported(each.Field), each.expand(each.updateToArgument, "u."+each.goName()))
	}
	s.line("return args\n}\n")

	s.line("// namedSettings returns the name and value of each given setting that is not positional, for a digest.")
	s.line("func namedSettings(args couponscript.SettingsArgs) (parts []string) {")
	for _, each := range allSettings() {
		if each.Positional {
			continue
		}
		value := "*args." + exported(each.Field)
		if kind := each.Argument().Type; kind != schema.Text {
			value = fmt.Sprintf("codec.%s(%s)", goTypes[kind].codec, value)
		}
		s.line("if args.%s != nil {\nparts = append(parts, %q, %s)\n}", exported(each.Field), each.Name, value)
	}
	s.line("return parts\n}\n")

	s.line("func readSettings(c *Campaign, v *couponscript.CampaignView) {")
	for _, each := range allSettings() {
		s.line("c.%s = %s", each.goName(), each.expand(each.viewToCampaign, "v."+exported(each.Field)))
	}
	s.line("}")
	return s.String()
}

func apiSettings() string {
	var s source
	goHeader(&s, "api", []string{"time"}, []string{"api/wire", "coupon"})

	s.line("func (x *exchange) settingsOfSpec(in wire.CampaignSpec) (spec coupon.CampaignSpec) {")
	for _, each := range specSettings() {
		s.line("spec.%s = %s", each.goName(), each.expand(each.wireToSpec, "in."+each.goName()))
	}
	s.line("return spec\n}\n")

	s.line("func (x *exchange) settingsOfUpdate(in wire.CampaignUpdate) (update coupon.CampaignUpdate) {")
	for _, each := range allSettings() {
		s.line("update.%s = %s", each.goName(), each.expand(each.wireToUpdate, "in."+each.goName()))
	}
	s.line("return update\n}")
	return s.String()
}

func commandSettings() string {
	var s source
	s.line("//go:build unix\n")
	goHeader(&s, "main", []string{"cmp", "strconv", "time"}, []string{"api/wire"})

	var clearable []string
	s.line("// settingFlags has a flag for each setting. Each is nil unless it is given.\ntype settingFlags struct {")
	for _, each := range specSettings() {
		s.line("%s *%s `%s`", each.goName(), each.flagType, each.flagTags())
		if each.isClearable {
			clearable = append(clearable, each.flag())
		}
	}
	s.line("}\n\nconst clearableSettings = %q\n", strings.Join(clearable, ","))

	s.line("func (f settingFlags) spec() (spec wire.CampaignSpec) {")
	for _, each := range specSettings() {
		s.line("spec.%s = %s", each.goName(), each.expand(each.flagToSpec, "f."+each.goName()))
	}
	s.line("return spec\n}\n")

	s.line("func (f settingFlags) update(cleared []string) (update wire.CampaignUpdate) {")
	for _, each := range specSettings() {
		s.line("update.%s = %s", each.goName(), each.expand(each.flagToUpdate, "f."+each.goName()))
	}
	s.line("return update\n}\n")

	s.line("func settingRows(c wire.Campaign) []string {\nreturn []string{")
	for _, each := range allSettings() {
		label := strings.ReplaceAll(each.Name, "_", " ") + "\t"
		s.line("%q + %s,", label, each.expand(each.show, "c."+each.goName()))
	}
	s.line("}\n}")
	return s.String()
}

func (s setting) flagTags() string {
	tags := `env:"-" `
	if s.NeedsWaves {
		tags += `group:"Waves" `
	}
	if s.Kind == schema.FlagSetting {
		tags += `negatable:"" `
	} else {
		tags += fmt.Sprintf("placeholder:%q ", s.Placeholder)
	}
	return tags + fmt.Sprintf("help:%q", s.Help)
}
