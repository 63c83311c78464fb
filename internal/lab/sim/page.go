package sim

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"math"
)

//go:embed page.html
var pageText string

var page = template.Must(template.New("page").Parse(pageText))

// The plot's box, within a chart of 640 by 280.
const (
	plotLeft, plotRight = 48.0, 624.0
	plotTop, plotBottom = 12.0, 248.0
	// page.html has this many colours.
	colours = 6
)

type chart struct {
	Title          string
	Lines          []line
	XTicks, YTicks []tick
}

type line struct {
	Name string
	// Style picks a colour, and beyond those a dash too.
	Style, Points string
	values        [][2]float64
}

type tick struct {
	At    float64
	Label string
}

// Page returns the comparison as one HTML page that needs no other file and no script.
func (c Comparison) Page() ([]byte, error) {
	minutes := func(x float64) string { return fmt.Sprint(x) }
	hours := func(x float64) string { return fmt.Sprintf("%02.0f:00", math.Mod(x, 24)) }
	clickToDoor := byHour(func(h Hour) (float64, bool) { return h.ClickToDoor, h.Delivered > 0 })
	workload := byHour(func(h Hour) (float64, bool) { return float64(h.Orders) / h.Couriers, h.Couriers > 0 })
	placed := byHour(func(h Hour) (float64, bool) { return float64(h.Orders), true })
	charts := []chart{
		c.chart("Share of orders delivered within so many minutes of the click, %", minutes, deliveredWithin),
		c.chart("Mean minutes from click to door, by hour of placement", hours, clickToDoor),
		c.chart("Orders for each courier on shift, by hour", hours, workload),
		c.chart("Orders placed, by hour", hours, placed),
	}
	var text bytes.Buffer
	err := page.Execute(&text, map[string]any{"Day": c.Day, "Table": c.table(), "Charts": charts})
	return text.Bytes(), err
}

// byHour draws a figure as one level step for each hour in which it is known.
func byHour(figure func(Hour) (y float64, known bool)) func(*Result) [][2]float64 {
	return func(r *Result) (values [][2]float64) {
		for _, hour := range r.Hours {
			if y, known := figure(hour); known {
				values = append(values, [2]float64{float64(hour.Hour), y}, [2]float64{float64(hour.Hour + 1), y})
			}
		}
		return values
	}
}

// deliveredWithin stops at the 99th percentile, so that one straggler does not set the scale.
func deliveredWithin(r *Result) [][2]float64 {
	values := [][2]float64{{0, 0}}
	for percent := 1; percent < 100; percent++ {
		minutes := r.waits.PercentileSeconds(percent) / 60
		percentOfAll := float64(percent*r.Delivered) / float64(r.Orders)
		values = append(values, [2]float64{minutes, percentOfAll})
	}
	return values
}

func (c Comparison) chart(title string, xLabel func(float64) string, valuesOf func(*Result) [][2]float64) chart {
	drawn := chart{Title: title}
	left, right, top := math.MaxFloat64, 0.0, 0.0
	for i, run := range c.Runs {
		values := valuesOf(run)
		style := fmt.Sprintf("c%d d%d", i%colours, i/colours%2)
		drawn.Lines = append(drawn.Lines, line{Name: run.Name, Style: style, values: values})
		for _, v := range values {
			left, right, top = min(left, v[0]), max(right, v[0]), max(top, v[1])
		}
	}
	left = min(left, right)
	right = max(right, left+1)
	yStep := roundStep(max(top, 0.1) / 4)
	top = math.Ceil(max(top, 0.1)/yStep) * yStep
	x := func(value float64) float64 { return rounded(plotLeft + (plotRight-plotLeft)*(value-left)/(right-left)) }
	y := func(value float64) float64 { return rounded(plotBottom - (plotBottom-plotTop)*value/top) }
	for value := 0.0; value < top+yStep/2; value += yStep {
		drawn.YTicks = append(drawn.YTicks, tick{y(value), fmt.Sprint(rounded(value))})
	}
	for value, step := left, max(1, roundStep((right-left)/8)); value <= right; value += step {
		drawn.XTicks = append(drawn.XTicks, tick{x(value), xLabel(value)})
	}
	for i, l := range drawn.Lines {
		for _, v := range l.values {
			drawn.Lines[i].Points += fmt.Sprintf("%g,%g ", x(v[0]), y(v[1]))
		}
	}
	return drawn
}

// roundStep returns the next of 1, 2, 5, 10 and so on, in either direction.
func roundStep(rough float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, multiple := range []float64{1, 2, 5} {
		if multiple*power >= rough {
			return multiple * power
		}
	}
	return 10 * power
}
