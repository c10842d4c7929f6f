package sheetsim

import (
	"regexp"
	"strings"
)

// mask is a parsed fields parameter. An empty mask takes all that there is at its place.
type mask map[string]mask

const (
	formatFields = "numberFormat,textFormat(bold,link),backgroundColor,backgroundColorStyle,borders,padding," +
		"horizontalAlignment,verticalAlignment,wrapStrategy,textDirection,textRotation,hyperlinkDisplayType"
	cellFields = "userEnteredValue(numberValue,stringValue,boolValue,formulaValue),effectiveValue," +
		"formattedValue,note,hyperlink,textFormatRuns.format.link,chipRuns.chip,dataValidation.condition.type," +
		"pivotTable.source," +
		"userEnteredFormat(" + formatFields + "),effectiveFormat(" + formatFields + ")"
	tabFields = "sheetId,title,index,sheetType,hidden," +
		"gridProperties(rowCount,columnCount,frozenRowCount,frozenColumnCount)"
	bookFields = "spreadsheetId,properties(title,locale,timeZone)," +
		"developerMetadata(metadataId,metadataKey,metadataValue),comments(anchorId,status)," +
		"namedRanges(namedRangeId,name,range)," +
		"sheets(properties(" + tabFields + "),commentAnchors(anchorId,range)," +
		"developerMetadata(metadataId,metadataKey,metadataValue),basicFilter(range,tableId),merges," +
		"charts(chartId,spec),filterViews(filterViewId,range,namedRangeId,tableId),slicers(slicerId,spec.dataRange)," +
		"conditionalFormats(ranges,booleanRule.condition,gradientRule)," +
		"tables(tableId,name,range,rowsProperties.footerColorStyle,columnProperties(columnIndex,columnType))," +
		"protectedRanges(protectedRangeId,description,range,unprotectedRanges,warningOnly,requestingUserCanEdit)," +
		"data(startRow,startColumn,rowMetadata(hiddenByUser,hiddenByFilter),rowData.values(" + cellFields + ")))"
)

var (
	maskToken = regexp.MustCompile(`[^,()]+|.`)

	knownCell  = parseMask(cellFields)
	knownTab   = parseMask(tabFields)
	knownBook  = parseMask(bookFields)
	knownReply = parseMask("spreadsheetId,replies,updatedSpreadsheet(" + bookFields + ")")
)

func parseMask(text string) mask {
	open := []mask{{}}
	last := open[0]
	for _, token := range maskToken.FindAllString(text, -1) {
		switch token {
		case ",":
		case "(":
			open = append(open, last)
		case ")":
			open = open[:max(1, len(open)-1)]
		default:
			last = open[len(open)-1]
			isSeparator := func(r rune) bool { return strings.ContainsRune("./ ", r) }
			for _, name := range strings.FieldsFunc(token, isSeparator) {
				if last[name] == nil {
					last[name] = mask{}
				}
				last = last[name]
			}
		}
	}
	return open[0]
}

// checkedMask refuses a field that the server does not model.
func checkedMask(text string, known mask) (mask, error) {
	m := parseMask(text)
	if !m.isWithin(known) {
		return nil, invalid("Request contains an invalid argument: fields=%s", text)
	}
	return m, nil
}

func (m mask) isWithin(known mask) bool {
	for name, inner := range m {
		if known[name] == nil || !inner.isWithin(known[name]) {
			return false
		}
	}
	return true
}

// at returns the part of m at a path, or nil if m leaves it out.
func (m mask) at(path ...string) mask {
	for _, name := range path {
		if len(m) == 0 {
			break
		}
		m = m[name]
	}
	return m
}

func (m mask) has(path ...string) bool { return m.at(path...) != nil }

// prune keeps what m asks for and, as Google does, leaves out what is zero or empty.
func (m mask) prune(o object) object {
	kept := object{}
	for name, v := range o {
		inner := m.at(name)
		switch typed := v.(type) {
		case object:
			v = inner.prune(typed)
		case []object:
			list := make([]object, len(typed))
			for i := range typed {
				list[i] = inner.prune(typed[i])
			}
			v = list
			if len(list) == 0 {
				continue
			}
		case bool, int, string:
			if v == false || v == 0 && name != "sheetId" && name != "index" || v == "" {
				continue
			}
		}
		if inner != nil {
			kept[name] = v
		}
	}
	return kept
}
