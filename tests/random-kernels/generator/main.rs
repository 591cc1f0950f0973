//! Writes one random, well-typed kernel for each seed in `AMP_RANDOM_SEEDS`, such as `0..10000`.

mod expressions;
mod statements;
mod types;

use std::path::Path;
use std::{env, fs};

use types::Type;

const SEEDS: &str = "AMP_RANDOM_SEEDS";

struct Variable {
    name: String,
    ty: Type,
    mutable: bool,
}

struct Generator {
    random: fastrand::Rng,
    variables: Vec<Variable>,
    /// The labels of the enclosing loops.
    loops: Vec<String>,
    /// The name, parameters and result of each function so far.
    functions: Vec<(String, Vec<Type>, Type)>,
    /// Whether the inputs and `i` are in scope.
    in_kernel: bool,
    names: usize,
}

impl Generator {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn one_in(&mut self, chances: u32) -> bool {
        self.random.u32(..chances) == 0
    }

    fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    /// Declares a variable, which now and then shadows another.
    fn declare(&mut self, ty: Type, mutable: bool) -> String {
        let name = match self.variables.len() {
            count if count > 0 && self.one_in(8) => {
                self.variables[self.random.usize(..count)].name.clone()
            }
            _ => self.fresh("v"),
        };
        self.variables.push(Variable {
            name: name.clone(),
            ty,
            mutable,
        });
        name
    }

    fn declare_fresh(&mut self, ty: Type, mutable: bool) -> String {
        let name = self.fresh("v");
        self.variables.push(Variable {
            name: name.clone(),
            ty,
            mutable,
        });
        name
    }

    /// The variables that are not shadowed.
    fn visible(&self) -> impl Iterator<Item = &Variable> {
        let shadowed = |position: usize, name| {
            self.variables[position + 1..]
                .iter()
                .any(|later| later.name == name)
        };
        self.variables
            .iter()
            .enumerate()
            .filter(move |(position, v)| !shadowed(*position, v.name.as_str()))
            .map(|(_, v)| v)
    }

    fn scoped<T>(&mut self, generate: impl FnOnce(&mut Self) -> T) -> T {
        let count = self.variables.len();
        let result = generate(self);
        self.variables.truncate(count);
        result
    }

    fn function(&mut self) -> String {
        let types: Vec<_> = (0..self.random.usize(1..4))
            .map(|_| self.any_type())
            .collect();
        let (name, result) = (self.fresh("f"), self.any_type());
        let source = self.scoped(|this| {
            let parameters: Vec<_> = types.iter().map(|ty| format!("mut {}: {ty}", this.declare_fresh(ty.clone(), true))).collect();
            let body = this.statements(2, 1);
            let (test, early, last) = (this.expr(&Type::Bool, 1), this.expr(&result, 1), this.expr(&result, 2));
            format!("#[restrict] fn {name}({}) -> {result} {{ {body} if {test} {{ return {early}; }} {last} }}\n", parameters.join(", "))
        });
        self.functions.push((name, types, result));
        source
    }
}

fn test(seed: u64) -> String {
    let mut generator = Generator {
        random: fastrand::Rng::with_seed(seed),
        variables: Vec::new(),
        loops: Vec::new(),
        functions: Vec::new(),
        in_kernel: false,
        names: 0,
    };
    let functions: String = (0..generator.random.usize(..2))
        .map(|_| generator.function())
        .collect();
    generator.in_kernel = true;
    // Some stay free of loops and branches, which is what gets widened.
    let depth = generator.random.usize(..3);
    let body = generator.statements(5, depth);
    let digest = generator
        .visible()
        .fold("0".to_owned(), |digest, variable| {
            format!("mix({digest}, {})", variable.ty.bits(&variable.name))
        });
    format!(
        "#[test] fn seed_{seed}() {{\n{functions}\
         compare!({seed}, |i, bytes, words, singles, doubles, offset| {{\n{body}{digest} }});\n}}\n"
    )
}

fn main() {
    println!("cargo::rerun-if-env-changed={SEEDS}");
    let seeds = env::var(SEEDS).unwrap_or_else(|_| "0..60".to_owned());
    let bounds = seeds
        .split_once("..")
        .and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
    let source: String = bounds
        .expect("seeds are a range such as 0..100")
        .map(test)
        .collect();
    let folder = env::var_os("OUT_DIR").expect("cargo sets it");
    fs::write(Path::new(&folder).join("kernels.rs"), source).expect("the folder is writable");
}
