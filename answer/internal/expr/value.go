package expr

import (
	"hash/fnv"
	"math"
	"math/big"
	"math/cmplx"
	"math/rand/v2"
	"strconv"
	"strings"
)

// points is the number of places at which a value is sampled. Variables are
// positive at all but the last, so that √x√y is √(xy); the last, where they are
// negative, counts only for an absolute value.
const points = 4

// A value is a scalar, or else a compound: a tuple, set, relation or infinity.
type value struct {
	exact    *big.Rat // if known to be rational
	at       [points]complex128
	varies   bool   // holds a variable
	bars     bool   // holds the absolute value of a variable
	name     string // if it is one variable and no more
	compound string // the key of a compound
}

func constant(z complex128) value {
	return value{at: [points]complex128{z, z, z, z}}
}

func exactly(x *big.Rat) value {
	f, _ := x.Float64()
	if f == 0 && x.Sign() != 0 {
		f = math.NaN() // too small to take part in floating point
	}
	v := constant(complex(f, 0))
	if x.Num().BitLen() <= maxBits && x.Denom().BitLen() <= maxBits {
		v.exact = x
	}
	return v
}

func integer(n int64) value { return exactly(big.NewRat(n, 1)) }

// unknown returns a variable, whose samples depend on its name alone.
func unknown(name string) value {
	h := fnv.New64a()
	h.Write([]byte(name))
	random := rand.New(rand.NewPCG(h.Sum64(), 0))
	v := value{varies: true, name: name}
	for i := range v.at {
		v.at[i] = complex(0.5+2*random.Float64(), 0)
	}
	v.at[points-1] *= -7
	return v
}

// combine applies f to a and b at each point.
func combine(a, b value, f func(x, y complex128) complex128) value {
	v := value{varies: a.varies || b.varies, bars: a.bars || b.bars}
	for i := range v.at {
		z := f(a.at[i], b.at[i])
		v.at[i] = complex(real(z), imag(z)+0) // -0 would cross a branch cut
	}
	return v
}

func apply(a value, f func(complex128) complex128) value {
	return combine(a, a, func(x, _ complex128) complex128 { return f(x) })
}

var undefined = constant(cmplx.NaN())

// noise is the relative error that floating point may have gathered.
const noise = 1e-13

func add(a, b value) value {
	if a.exact != nil && b.exact != nil {
		return exactly(new(big.Rat).Add(a.exact, b.exact))
	}
	return combine(a, b, func(x, y complex128) complex128 {
		small, large := min(cmplx.Abs(x), cmplx.Abs(y)), max(cmplx.Abs(x), cmplx.Abs(y))
		switch {
		case cmplx.Abs(x+y) < noise*large:
			return 0
		case small > 0 && small < 1e-9*large && !a.varies && !b.varies:
			return cmplx.NaN() // the smaller term would leave no trace in the key
		}
		return x + y
	})
}

func neg(a value) value { return mul(integer(-1), a) }

func mul(a, b value) value {
	if a.exact != nil && b.exact != nil {
		return exactly(new(big.Rat).Mul(a.exact, b.exact))
	}
	return combine(a, b, func(x, y complex128) complex128 {
		if x*y == 0 && x != 0 && y != 0 {
			return cmplx.NaN()
		}
		return x * y
	})
}

func div(a, b value) value { return mul(a, pow(b, integer(-1))) }

func pow(a, b value) value {
	if a.exact != nil && b.exact != nil && b.exact.IsInt() && a.exact.Sign() != 0 {
		n := new(big.Int).Abs(b.exact.Num())
		size := max(a.exact.Num().BitLen(), a.exact.Denom().BitLen()) - 1
		if n.BitLen() < 20 && int64(size)*n.Int64() <= maxBits {
			top := new(big.Int).Exp(a.exact.Num(), n, nil)
			bottom := new(big.Int).Exp(a.exact.Denom(), n, nil)
			x := new(big.Rat).SetFrac(top, bottom)
			if b.exact.Sign() < 0 {
				x.Inv(x)
			}
			return exactly(x)
		}
	}
	oddRoot := b.exact != nil && b.exact.Denom().Bit(0) == 1
	return combine(a, b, func(x, y complex128) complex128 {
		var z complex128
		switch {
		case cmplx.IsNaN(x) || cmplx.IsNaN(y) || cmplx.IsInf(x) || cmplx.IsInf(y):
			return cmplx.NaN()
		case oddRoot && imag(x) == 0: // the cube root of -8 is -2
			z = complex(math.Pow(math.Abs(real(x)), real(y)), 0)
			if real(x) < 0 && b.exact.Num().Bit(0) == 1 {
				z = -z
			}
		default:
			z = cmplx.Pow(x, y)
		}
		if z == 0 && x != 0 {
			return cmplx.NaN()
		}
		return z
	})
}

func abs(a value) value {
	if a.exact != nil {
		return exactly(new(big.Rat).Abs(a.exact))
	}
	v := apply(a, func(z complex128) complex128 { return complex(cmplx.Abs(z), 0) })
	v.bars = a.varies
	return v
}

func factorial(a value) value {
	if a.exact != nil && a.exact.IsInt() && a.exact.Sign() >= 0 && a.exact.Num().BitLen() <= 9 {
		return exactly(new(big.Rat).SetInt(new(big.Int).MulRange(1, a.exact.Num().Int64())))
	}
	return apply(a, func(z complex128) complex128 {
		if imag(z) != 0 {
			return cmplx.NaN()
		}
		return complex(math.Gamma(real(z)+1), 0)
	})
}

var functions = map[string]func(complex128) complex128{
	"sin": sin, "cos": cos,
	"tan":    func(z complex128) complex128 { return sin(z) / cos(z) },
	"cot":    func(z complex128) complex128 { return cos(z) / sin(z) },
	"sec":    func(z complex128) complex128 { return 1 / cos(z) },
	"csc":    func(z complex128) complex128 { return 1 / sin(z) },
	"arcsin": cmplx.Asin, "arccos": cmplx.Acos, "arctan": cmplx.Atan,
	"sinh": cmplx.Sinh, "cosh": cmplx.Cosh, "tanh": cmplx.Tanh,
	"exp": func(z complex128) complex128 { return pow(constant(math.E), constant(z)).at[0] },
	"ln":  cmplx.Log, "log": cmplx.Log, "lg": cmplx.Log10,
}

func sin(z complex128) complex128 {
	if s := cmplx.Sin(z); cmplx.Abs(s) > noise*cmplx.Abs(z) {
		return s
	}
	if cmplx.Abs(z) < 1e3 {
		return 0
	}
	return cmplx.NaN()
}

func cos(z complex128) complex128 { return sin(z + math.Pi/2) }

// defined reports whether v can be told from other values.
func (v value) defined() bool {
	if v.exact != nil || v.compound != "" {
		return true
	}
	for _, z := range v.at[:points-1] {
		if cmplx.IsNaN(z) || cmplx.IsInf(z) {
			return false
		}
	}
	return true
}

// rational returns the scalar v if it is rational, which includes a simple
// fraction reached through floating point, such as √2·√8.
func (v value) rational() *big.Rat {
	if v.exact != nil {
		return v.exact
	}
	z := v.at[0]
	size := cmplx.Abs(z)
	if v.bars || size > 1e7 || math.Abs(imag(z)) > noise*size || cmplx.Abs(z-v.at[1]) > noise*size {
		return nil
	}
	for d := 1.0; d <= 1000 && math.Abs(real(z)*d) <= 1e7; d++ {
		if n := real(z) * d; math.Abs(n-math.Round(n)) <= noise/10*math.Abs(n) {
			return big.NewRat(int64(math.Round(n)), int64(d))
		}
	}
	return nil
}

func (v value) key() string {
	if v.compound != "" {
		return v.compound
	}
	if x := v.rational(); x != nil {
		return Format(x)
	}
	samples := v.at[:points-1]
	if v.bars {
		samples = v.at[:]
	}
	var b strings.Builder
	for _, z := range samples {
		for _, part := range []float64{real(z), imag(z)} {
			if math.Abs(part) <= noise*cmplx.Abs(z) {
				part = 0
			}
			b.WriteString("~" + strconv.FormatFloat(part, 'g', 10, 64))
		}
	}
	return b.String()
}
