package api

import (
	"strings"
	"sync"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// The domain's name for a value is the API's without its enum's prefix, as BICYCLE is for VEHICLE_BICYCLE.

type protoEnum interface {
	~int32
	protoreflect.Enum
}

// enumValues holds, by an enum's zero value, its values by the domain's names.
var enumValues sync.Map

// enumProto returns the API's value for a name of the domain, and 0 for "".
func enumProto[E protoEnum, Name ~string](name Name) E {
	stored, _ := enumValues.Load(E(0))
	byName, known := stored.(map[string]E)
	if !known {
		byName = make(map[string]E)
		values := E(0).Descriptor().Values()
		for i := range values.Len() {
			value := E(values.Get(i).Number())
			byName[enumName[string](value)] = value
		}
		enumValues.Store(E(0), byName)
	}
	return byName[string(name)]
}

// enumName returns the domain's name for a value of the API, and "" for 0.
func enumName[Name ~string](e protoreflect.Enum) Name {
	values := e.Descriptor().Values()
	value := values.ByNumber(e.Number())
	if value == nil || e.Number() == 0 {
		return ""
	}
	prefix := strings.TrimSuffix(string(values.ByNumber(0).Name()), "UNSPECIFIED")
	return Name(strings.TrimPrefix(string(value.Name()), prefix))
}
