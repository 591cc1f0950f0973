//! The writer's state, and the assembly of a whole program.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use super::helpers::Helper;
use super::memory::Declared;
use super::names::{self, Namer};
use super::scalars::{literal, stored_type_name};
use super::statements::Landing;
use super::{Argument, Feature, Program, Requirement};
use crate::ir::{
    self, Action, Fences, FloatMode, Kernel, Label, Location, Meeting, Operand, ParameterId,
    Scalar, ValueId,
};
use crate::stack::Nesting;
use crate::{CompilerBug, Dialect, Language, Target};

/// Writes a kernel that came from [`Planner::specialise`](crate::Planner::specialise): its items
/// are work-items, and each of its records starts with an item's number.
pub fn write_opencl(kernel: &Kernel, target: &Target) -> Result<Program, CompilerBug> {
    ir::validate(kernel, "specialisation")?;
    Ok(Nesting::of(&kernel.body).with_room(|| {
        let mut writer = Writer::new(kernel, target);
        writer.block(&kernel.body);
        writer.finish()
    }))
}

struct Line<'a> {
    text: String,
    origin: Option<&'a Location>,
}

/// What has been declared in one kind of memory.
#[derive(Default)]
struct Usage<'a> {
    bytes: usize,
    largest: Option<(usize, &'a Location)>,
}

impl<'a> Usage<'a> {
    fn add(&mut self, bytes: usize, location: &'a Location) {
        self.bytes = self.bytes.saturating_add(bytes);
        if self.largest.is_none_or(|(largest, _)| bytes > largest) {
            self.largest = Some((bytes, location));
        }
    }

    fn where_most(&self) -> Option<Location> {
        self.largest.map(|(_, location)| location.clone())
    }
}

pub(super) struct Writer<'a> {
    pub(super) kernel: &'a Kernel,
    pub(super) target: &'a Target,
    /// Whether a barrier or fence lets work-items see each other's stores to buffers.
    pub(super) orders_buffers: bool,
    /// See [`Writer::note_unknowable`].
    pub(super) unknowable: HashSet<Operand>,
    /// The operands of all the statements.
    pub(super) used: HashSet<Operand>,
    /// See [`Writer::note_test`].
    pub(super) tested: HashMap<Operand, Operand>,
    pub(super) namer: Namer,
    /// The text of each value that has been defined.
    pub(super) values: Vec<String>,
    pub(super) declared: HashMap<Declared, String>,
    pub(super) helpers: BTreeSet<Helper>,
    pub(super) scalars: Vec<(ParameterId, Scalar)>,
    pub(super) tables: Vec<u8>,
    /// The constant memory taken by the tables that are in the source.
    pub(super) inline_bytes: usize,
    pub(super) fault_words: usize,
    /// The targets of the gotos written so far, which all lie ahead.
    pub(super) landings: HashSet<Landing>,
    pub(super) innermost_loop: Option<Label>,
    /// The read of an image that the last statement made, and the name of its result.
    pub(super) last_texel: Option<(String, String)>,
    /// How many braces are open.
    pub(super) depth: usize,
    location: &'a Location,
    /// The line of Rust that the last comment named.
    commented: Option<(&'a str, u32)>,
    arguments: Vec<(Argument, String)>,
    locals: Vec<Line<'a>>,
    body: Vec<Line<'a>>,
    requirements: Vec<Requirement>,
    tile_memory: Usage<'a>,
    private_memory: Usage<'a>,
}

impl<'a> Writer<'a> {
    fn new(kernel: &'a Kernel, target: &'a Target) -> Self {
        Self {
            kernel,
            target,
            orders_buffers: ir::statements(&kernel.body).any(|statement| {
                matches!(statement.action, Action::Meet(Meeting::Barrier(fences), _) | Action::Fence(fences) if fences != Fences::Tile)
            }),
            unknowable: HashSet::new(),
            used: ir::used_operands(&kernel.body),
            tested: HashMap::new(),
            namer: Namer::default(),
            values: vec![String::new(); kernel.values.len()],
            declared: HashMap::new(),
            helpers: BTreeSet::new(),
            scalars: Vec::new(),
            tables: Vec::new(),
            inline_bytes: 0,
            fault_words: 0,
            landings: HashSet::new(),
            innermost_loop: None,
            last_texel: None,
            depth: 1,
            location: &kernel.location,
            commented: None,
            arguments: Vec::new(),
            locals: Vec::new(),
            body: Vec::new(),
            requirements: Vec::new(),
            tile_memory: Usage::default(),
            private_memory: Usage::default(),
        }
    }

    /// Notes that what is written next is `action`.
    pub(super) fn enter(&mut self, action: &Action, location: &'a Location) {
        self.location = location;
        self.note_unknowable(action);
        self.note_test(action);
        if !matches!(action, Action::Let(_, ir::Expression::Texel(_))) {
            self.last_texel = None;
        }
        let results = action.results().into_iter().map(|&value| value.into());
        let mut scalars = action.operands().into_iter().copied().chain(results);
        // A parameter is read at the top of the kernel, far from the expression that needs it.
        let is_parameter = matches!(action, Action::Let(_, ir::Expression::Parameter(_)));
        if !is_parameter && scalars.any(|x| self.kernel.type_of(x) == Scalar::F64) {
            self.require(Feature::F64);
        }
    }

    pub(super) fn require(&mut self, feature: Feature) {
        if self
            .requirements
            .iter()
            .all(|earlier| earlier.feature != feature)
        {
            let location = self.location.clone();
            self.requirements.push(Requirement { feature, location });
        }
    }

    pub(super) fn count_tile(&mut self, bytes: usize) {
        self.tile_memory.add(bytes, self.location);
    }

    pub(super) fn count_private(&mut self, bytes: usize) {
        self.private_memory.add(bytes, self.location);
    }

    pub(super) fn line(&mut self, text: impl AsRef<str>) {
        let (indent, location) = ("    ".repeat(self.depth), self.location);
        let rust_line = Some((&*location.file, location.line));
        let comment = (self.commented != rust_line).then(|| names::comment(location));
        self.commented = rust_line;
        for text in comment.as_deref().into_iter().chain([text.as_ref()]) {
            self.body.push(Line {
                text: format!("{indent}{text}"),
                origin: Some(location),
            });
        }
    }

    /// Adds a declaration to the top of the kernel function.
    pub(super) fn local(&mut self, declaration: String) {
        self.locals.push(Line {
            text: format!("    {declaration}"),
            origin: Some(self.location),
        });
    }

    /// Adds an argument, unless it is there already.
    pub(super) fn argument(&mut self, argument: Argument, declaration: String) {
        if self.arguments.iter().all(|&(other, _)| other != argument) {
            self.arguments.push((argument, declaration));
        }
    }

    /// Gives `value` an identifier.
    pub(super) fn define(&mut self, value: ValueId) -> String {
        let name = self.namer.name(
            self.kernel.values[value]
                .name
                .as_deref()
                .unwrap_or_default(),
        );
        self.values[value.index()].clone_from(&name);
        name
    }

    pub(super) fn operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Value(value) => self.values[value.index()].clone(),
            Operand::Constant(constant) => literal(constant),
        }
    }

    fn options(&self) -> String {
        let floats = match self.kernel.floats {
            // Not `-cl-fast-relaxed-math`, under which casts and checks would mistake NaNs.
            FloatMode::Fast => " -cl-mad-enable -cl-unsafe-math-optimizations",
            FloatMode::Exact if self.target.exact_f32_division => {
                " -cl-fp32-correctly-rounded-divide-sqrt"
            }
            FloatMode::Exact => "",
        };
        let language = match self.target.dialect {
            dialect if !self.helpers.contains(&Helper::Subgroups(dialect)) => "CL1.2",
            Dialect::Khronos(Language::Two) => "CL2.0 -DAMP_HAS_SUBGROUPS",
            Dialect::Khronos(Language::Three) => "CL3.0 -DAMP_HAS_SUBGROUPS",
            Dialect::Portable | Dialect::Ptx => "CL1.2",
        };
        // Some drivers print their warnings on the program's standard error.
        format!("-cl-std={language} -w{floats}")
    }

    /// The pragmas, the helpers and the struct of scalars.
    fn preamble(&self) -> String {
        let mut text = String::new();
        if self.kernel.floats == FloatMode::Exact {
            text += "#pragma OPENCL FP_CONTRACT OFF\n";
        }
        for extension in self
            .requirements
            .iter()
            .flat_map(|needed| needed.feature.extensions())
        {
            text += &format!("#pragma OPENCL EXTENSION {extension} : enable\n");
        }
        for helper in &self.helpers {
            text += &format!("\n{}", helper.source());
        }
        if !self.scalars.is_empty() {
            text += "\ntypedef struct {\n";
            for &(id, ty) in &self.scalars {
                text += &format!(
                    "    {} {};\n",
                    stored_type_name(ty),
                    self.declared[&Declared::Parameter(id)]
                );
            }
            text += "} amp_scalars;\n";
        }
        text + "\n"
    }

    fn finish(mut self) -> Program {
        self.scalars.sort_by_key(|(_, ty)| Reverse(ty.size()));
        let entry = names::entry(&self.kernel.name, &self.kernel.location);
        let (options, preamble) = (self.options(), self.preamble());
        let (arguments, declarations): (Vec<_>, Vec<_>) = self.arguments.into_iter().unzip();
        let mut signature = match declarations.is_empty() {
            true => format!("kernel void {entry}(void) {{"),
            false => format!(
                "kernel void {entry}(\n    {}\n) {{",
                declarations.join(",\n    ")
            ),
        };
        if let Some(items) = self.kernel.tile_items.filter(|_| self.kernel.tile_rank > 0) {
            signature.insert_str(
                0,
                &format!("__attribute__((reqd_work_group_size({items}, 1, 1)))\n"),
            );
        }
        let split = |text: &str, origin| -> Vec<Line<'a>> {
            text.lines()
                .map(|text| Line {
                    text: text.to_owned(),
                    origin,
                })
                .collect()
        };
        let parts = [
            split(&preamble, None),
            split(&signature, Some(&self.kernel.location)),
            self.locals,
            self.body,
            split("}", None),
        ];
        let lines = parts.into_iter().flatten();
        let (source, lines) = lines
            .map(|line| (line.text + "\n", line.origin.cloned()))
            .unzip();
        Program {
            source,
            entry,
            options,
            arguments,
            scalars: self.scalars,
            tables: self.tables,
            fault_bytes: self.fault_words * size_of::<u64>(),
            requirements: self.requirements,
            tile_items: self.kernel.tile_items,
            tile_bytes: self.tile_memory.bytes,
            largest_tile_memory: self.tile_memory.where_most(),
            private_bytes: self.private_memory.bytes,
            largest_variable: self.private_memory.where_most(),
            lines,
        }
    }
}
