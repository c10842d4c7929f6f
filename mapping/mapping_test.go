package mapping

import "testing"

func TestLimit(t *testing.T) {
	for text, allowed := range map[string]int{"0": 0, "7": 7, "25%": 50, "12.5 %": 25, "100%": 200} {
		var limit Limit
		if err := limit.UnmarshalText([]byte(text)); err != nil {
			t.Fatal(err)
		}
		if limit.Check(allowed, 200) != nil || limit.Check(allowed+1, 200) == nil {
			t.Errorf("%s does not allow just %d of 200 rows", text, allowed)
		}
	}
	for _, text := range []string{"", "-1", "1.5", "101%", "half", "NaN", "NaN%"} {
		if new(Limit).UnmarshalText([]byte(text)) == nil {
			t.Errorf("%q is taken for a limit", text)
		}
	}
}

func TestEachModeDoesSomethingOfItsOwn(t *testing.T) {
	names := map[Mode]string{{}: "no mode"}
	for _, name := range ModeName("").Choices() {
		mode := ModeName(name).Mode()
		if other, isTaken := names[mode]; isTaken {
			t.Errorf("%s does the same as %s", name, other)
		}
		if names[mode] = name; mode.Positional() != (name == "overwrite") {
			t.Errorf("%s goes by place: %t", name, mode.Positional())
		}
	}
}
