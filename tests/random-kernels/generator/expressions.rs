//! Random expressions. Each is bracketed, has a type that needs no inference from outside, and
//! avoids what Rust leaves open: the bits of a NaN, and which zero `min` gives.

use crate::Generator;
use crate::types::{F32, I16, Type, U32, USIZE};

impl Generator {
    pub fn expr(&mut self, ty: &Type, depth: usize) -> String {
        if depth == 0 || self.one_in(6) {
            return self.leaf(ty);
        }
        let text = if self.one_in(4) {
            self.of_any_type(ty, depth - 1)
        } else {
            self.of_own_type(ty, depth - 1)
        };
        format!("({text})")
    }

    /// A subscript that is nearly always below `len`.
    pub fn subscript(&mut self, len: &str, depth: usize) -> String {
        let index = self.expr(&USIZE, depth);
        if self.one_in(40) {
            format!("{index} % ({len} + 1)")
        } else {
            format!("{index} % {len}")
        }
    }

    /// A part of `place`, or the whole, with its type.
    pub fn part_of(&mut self, place: String, ty: Type) -> (String, Type) {
        let (part, ty) = match ty {
            _ if self.one_in(3) => return (place, ty),
            Type::Pair(first, _) if self.one_in(2) => (".0".to_owned(), *first),
            Type::Pair(_, second) => (".1".to_owned(), *second),
            Type::Array(element, len) => {
                // Not `leaf`, which would choose between parts for ever.
                let index = if self.in_kernel && self.one_in(2) {
                    format!("i % {len}")
                } else {
                    self.random.usize(..len).to_string()
                };
                (format!("[{index}]"), *element)
            }
            Type::Sample => self.pick(&[
                (".count".to_owned(), I16),
                (".weight".to_owned(), F32),
                (".valid".to_owned(), Type::Bool),
            ]),
            _ => return (place, ty),
        };
        self.part_of(place + &part, ty)
    }

    fn leaf(&mut self, ty: &Type) -> String {
        let variables: Vec<_> = self
            .visible()
            .map(|v| (v.name.clone(), v.ty.clone()))
            .collect();
        let parts: Vec<_> = variables
            .into_iter()
            .map(|(name, ty)| self.part_of(name, ty))
            .collect();
        let is_number = |ty: &Type| matches!(ty, Type::Integer(_) | Type::Float(_));
        let usable: Vec<_> = parts
            .into_iter()
            .filter(|(_, part)| part == ty || is_number(part) && is_number(ty))
            .collect();
        if !usable.is_empty() && !self.one_in(3) {
            let (place, part) = self.pick(&usable);
            return if part == *ty {
                place
            } else {
                format!("({place} as {ty})")
            };
        }
        match ty {
            Type::Integer(_) | Type::Float(_) if self.in_kernel && !self.one_in(3) => {
                let input = self.pick(&["bytes", "words", "singles", "doubles"]);
                let index = self.pick(&[
                    "i",
                    "i",
                    "i",
                    "i + 1",
                    "i + offset",
                    "i / 2",
                    "i ^ 3",
                    "bytes[i] as usize % 50",
                    "i.saturating_sub(1)",
                ]);
                if self.one_in(6) {
                    format!("(i as {ty})")
                } else {
                    format!("({input}[{index}] as {ty})")
                }
            }
            Type::Integer(_) => match self.random.u32(..8) {
                0 => format!("{ty}::{}", self.pick(&["MIN", "MAX"])),
                1 => format!("({}_u64 as {ty})", self.random.u64(..)),
                _ => format!("{}_{ty}", self.pick(&[0, 1, 2, 3, 5, 7, 8, 16, 31, 100])),
            },
            Type::Float(_) if self.one_in(12) => format!(
                "{ty}::{}",
                self.pick(&["NAN", "INFINITY", "MAX", "MIN_POSITIVE"])
            ),
            Type::Float(_) => format!(
                "({}_{ty})",
                self.pick(&["0.0", "-0.0", "1.0", "0.1", "-2.5", "3.0", "1e-3", "7e9"])
            ),
            Type::Bool if self.in_kernel => {
                format!("(bytes[i] & {} == 0)", self.pick(&[1, 2, 4, 12]))
            }
            Type::Bool => self.random.bool().to_string(),
            _ => format!("({})", self.of_own_type(ty, 0)),
        }
    }

    fn of_any_type(&mut self, ty: &Type, depth: usize) -> String {
        let callable: Vec<_> = self
            .functions
            .iter()
            .filter(|(.., result)| {
                result == ty
                    || matches!(
                        (result, ty),
                        (
                            Type::Integer(_) | Type::Float(_),
                            Type::Integer(_) | Type::Float(_)
                        )
                    )
            })
            .cloned()
            .collect();
        match self.random.u32(..9) {
            0 | 1 if !callable.is_empty() => {
                let (name, parameters, result) = self.pick(&callable);
                let arguments: Vec<_> = parameters.iter().map(|ty| self.expr(ty, depth)).collect();
                format!(
                    "{name}({}){}",
                    arguments.join(", "),
                    if result == *ty {
                        String::new()
                    } else {
                        format!(" as {ty}")
                    }
                )
            }
            2 => format!(
                "{}.unwrap_or({})",
                self.expr(&Type::Option(ty.clone().into()), depth),
                self.expr(ty, depth)
            ),
            3 => format!(
                "[{}, {}][{}]",
                self.expr(ty, depth),
                self.expr(ty, 0),
                self.subscript("2", depth)
            ),
            4 => self.scoped(|this| {
                format!(
                    "{{ {} {} }}",
                    this.statements(1, depth),
                    this.expr(ty, depth)
                )
            }),
            5 => self.matching(depth, |this| this.expr(ty, depth)),
            _ => format!(
                "if {} {{ {} }} else {{ {} }}",
                self.expr(&Type::Bool, depth),
                self.expr(ty, depth),
                self.expr(ty, depth)
            ),
        }
    }

    /// A `match` whose arms `body` writes.
    pub fn matching(&mut self, depth: usize, mut body: impl FnMut(&mut Self) -> String) -> String {
        let number = self.number_type();
        let (scrutinee, arms) = match self.random.u32(..3) {
            0 => (
                Type::Step,
                vec![
                    ("Step::Scale(@)", Some(F32)),
                    ("Step::Move { by: @, .. }", Some(I16)),
                    ("Step::Stay", None),
                ],
            ),
            1 => (
                Type::Option(number.clone().into()),
                vec![("Some(@)", Some(number))],
            ),
            _ => (
                Type::Integer("u8"),
                vec![
                    ("0 | 3", None),
                    ("@ @ 1..=99", Some(Type::Integer("u8"))),
                    ("200..", None),
                ],
            ),
        };
        let mut text = format!("match {} {{", self.expr(&scrutinee, depth));
        for (pattern, bound) in arms {
            text += &self.scoped(|this| {
                let pattern = bound.map_or(pattern.to_owned(), |ty| {
                    pattern.replacen('@', &this.declare(ty, false), 1)
                });
                let guard = if this.one_in(3) {
                    format!("if {}", this.frozen(|this| this.expr(&Type::Bool, 1)))
                } else {
                    String::new()
                };
                format!(" {pattern} {guard} => {{ {} }}", body(this))
            });
        }
        format!("{text} _ => {{ {} }} }}", body(self))
    }

    /// Generates code that changes no variable and leaves no loop, as guards and closures need.
    pub fn frozen<T>(&mut self, generate: impl FnOnce(&mut Self) -> T) -> T {
        let was_mutable: Vec<_> = self
            .variables
            .iter_mut()
            .map(|v| std::mem::take(&mut v.mutable))
            .collect();
        let loops = std::mem::take(&mut self.loops);
        let result = self.scoped(generate);
        self.loops = loops;
        self.variables
            .iter_mut()
            .zip(was_mutable)
            .for_each(|(v, mutable)| v.mutable = mutable);
        result
    }

    fn of_own_type(&mut self, ty: &Type, depth: usize) -> String {
        match ty {
            Type::Integer(_) | Type::Float(_) if self.one_in(5) => {
                let from = self.number_type();
                format!("{} as {ty}", self.expr(&from, depth))
            }
            Type::Integer(_) | Type::Float(_) if self.one_in(12) => self.reduction(ty, depth),
            Type::Integer(_) => self.integer(ty, depth),
            Type::Float(_) => self.float(ty, depth),
            Type::Bool => self.condition(depth),
            Type::Option(inner) => match (self.random.u32(..6), &**inner) {
                (0, _) => format!("None::<{inner}>"),
                (1 | 2, Type::Integer(_)) => {
                    let method = self.pick(&["add", "sub", "mul", "div", "rem_euclid"]);
                    format!(
                        "{}.checked_{method}({})",
                        self.expr(inner, depth),
                        self.expr(inner, depth)
                    )
                }
                (3, _) => format!("Some({})", self.expr(inner, depth)),
                _ => format!(
                    "{}.then_some({})",
                    self.expr(&Type::Bool, depth),
                    self.expr(inner, depth)
                ),
            },
            Type::Pair(first, second) => format!(
                "({}, {})",
                self.expr(first, depth),
                self.expr(second, depth)
            ),
            Type::Array(element, len) if self.one_in(3) => {
                format!("[{}; {len}]", self.expr(element, depth))
            }
            Type::Array(element, len) => format!(
                "[{}]",
                (0..*len)
                    .map(|_| self.expr(element, depth))
                    .collect::<Vec<_>>()
                    .join(", ")
            ),
            Type::Sample => format!(
                "Sample {{ weight: {}, valid: {}, count: {} }}",
                self.expr(&F32, depth),
                self.expr(&Type::Bool, depth),
                self.expr(&I16, depth)
            ),
            Type::Step => match self.random.u32(..4) {
                0 => "Step::Stay".to_owned(),
                1 => format!("Step::Scale({})", self.expr(&F32, depth)),
                2 => format!(
                    "Step::Move {{ by: {}, twice: {} }}",
                    self.expr(&I16, depth),
                    self.expr(&Type::Bool, depth)
                ),
                _ => format!("{}.step()", self.expr(&Type::Sample, depth)),
            },
        }
    }

    fn integer(&mut self, ty: &Type, depth: usize) -> String {
        let (a, b) = (self.expr(ty, depth), self.expr(ty, depth));
        match self.random.u32(..40) {
            // Few, because with overflow checks these end most items.
            0 => format!(
                "{a} {} {b}",
                self.pick(&["+", "-", "*", "/", "%", "<<", ">>"])
            ),
            1..=4 => format!("({a} & 7) {} ({b} & 15)", self.pick(&["+", "*"])),
            5..=8 => format!("{a} {} ({b} & 63 | 1)", self.pick(&["/", "%"])),
            9..=11 => format!("{a} {} ({b} & 7)", self.pick(&["<<", ">>"])),
            12..=16 => format!("{a} {} {b}", self.pick(&["&", "|", "^", "& !"])),
            17..=19 => format!(
                "{a}.{}({})",
                self.pick(&[
                    "rotate_left",
                    "rotate_right",
                    "wrapping_shl",
                    "wrapping_shr",
                    "wrapping_pow"
                ]),
                self.expr(&U32, depth)
            ),
            20..=22 => format!(
                "{a}.{}() as {ty}",
                self.pick(&[
                    "count_ones",
                    "leading_zeros",
                    "trailing_zeros",
                    "swap_bytes",
                    "reverse_bits",
                    "wrapping_neg"
                ])
            ),
            23 => format!(
                "{a}.{}({b} | 1)",
                self.pick(&[
                    "wrapping_div",
                    "wrapping_rem",
                    "wrapping_div_euclid",
                    "wrapping_rem_euclid"
                ])
            ),
            24 => format!("{a}.abs_diff({b}) as {ty}"),
            25 => format!("{} as {ty}", self.expr(&Type::Bool, depth)),
            _ => {
                let methods = [
                    "wrapping_add",
                    "wrapping_sub",
                    "wrapping_mul",
                    "saturating_add",
                    "saturating_sub",
                    "saturating_mul",
                    "min",
                    "max",
                    "midpoint",
                ];
                format!("{a}.{}({b})", self.pick(&methods))
            }
        }
    }

    fn float(&mut self, ty: &Type, depth: usize) -> String {
        let (a, b) = (self.expr(ty, depth), self.expr(ty, depth));
        match self.random.u32(..12) {
            0 => format!("{a}.mul_add({b}, {})", self.expr(ty, depth)),
            1 => format!("{a}.{}({b}) + 0.0", self.pick(&["min", "max"])),
            2..=4 => {
                let methods = [
                    "sqrt",
                    "abs",
                    "floor",
                    "ceil",
                    "round",
                    "round_ties_even",
                    "trunc",
                    "fract",
                    "signum",
                    "recip",
                ];
                format!("{}{a}.{}()", self.pick(&["", "-"]), self.pick(&methods))
            }
            _ => format!(
                "{a} {} {b}",
                self.pick(&["+", "+", "-", "-", "*", "*", "/", "/", "%"])
            ),
        }
    }

    fn condition(&mut self, depth: usize) -> String {
        if self.one_in(3) {
            return format!(
                "{} {} {}",
                self.expr(&Type::Bool, depth),
                self.pick(&["&&", "||", "^", "&& !"]),
                self.expr(&Type::Bool, depth)
            );
        }
        let ty = self.any_type();
        // Aggregates are borrowed while the other side is evaluated.
        self.frozen(|this| {
            format!(
                "{} {} {}",
                this.expr(&ty, depth),
                this.pick(&["==", "!=", "<", "<=", ">", ">="]),
                this.expr(&ty, depth)
            )
        })
    }

    /// A short iterator over `usize`.
    pub fn iterator(&mut self, depth: usize) -> String {
        let (start, end) = (self.random.usize(..3), self.expr(&USIZE, depth));
        let mut text = match self.random.u32(..4) {
            0 if self.in_kernel => format!("bytes[i..i + {end} % 5].iter().copied()"),
            1 => format!("({start}_usize..={end} % 4)"),
            _ => format!("({start}_usize..{end} % 6)"),
        };
        for adapter in [
            ".rev()",
            ".skip(1)",
            ".step_by(2)",
            ".take(3)",
            ".filter(|k| k % 3 != 1)",
        ] {
            if self.one_in(5) {
                text += adapter;
            }
        }
        if text.starts_with("bytes") {
            text + ".map(usize::from)"
        } else {
            text
        }
    }

    fn reduction(&mut self, ty: &Type, depth: usize) -> String {
        let (items, first) = (self.iterator(depth), self.expr(ty, 0));
        self.frozen(|this| {
            let (total, item) = (
                this.declare_fresh(ty.clone(), false),
                this.declare_fresh(USIZE, false),
            );
            format!(
                "{items}.fold({first}, |{total}, {item}| {})",
                this.expr(ty, depth + 1)
            )
        })
    }
}
