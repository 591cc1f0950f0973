//! What is known of one value, and of a variable that several paths have set.

use std::rc::Rc;

use super::condition::Condition;
use super::facts::Facts;
use super::integer::Integer;
use super::interval::Interval;

/// An integer that can have more values than this is not taken for a tag.
const MAX_CASES: usize = 4;

/// A constant, and what is known if a tag has it.
pub(super) type Case = (i128, Facts);

/// What is known of an integer or a `bool`. Nothing is known of floats.
#[derive(Clone, Debug)]
pub(super) enum Known {
    Integer(Rc<Integer>),
    /// An integer that is one of a few constants, with what follows from each.
    Tag(Rc<Integer>, Rc<[Case]>),
    Condition(Rc<Condition>),
}

impl From<Integer> for Known {
    fn from(integer: Integer) -> Self {
        Self::Integer(Rc::new(integer))
    }
}

impl Known {
    pub(super) fn integer(&self) -> Option<&Rc<Integer>> {
        match self {
            Self::Integer(integer) | Self::Tag(integer, _) => Some(integer),
            Self::Condition(_) => None,
        }
    }

    /// The constants that it can be where `facts` hold, if they are few.
    fn cases(&self, facts: &Facts) -> Option<Vec<Case>> {
        match self {
            Self::Integer(integer) => Some(vec![(integer.as_constant()?, facts.clone())]),
            Self::Tag(_, cases) => {
                let here = |(value, implied): &Case| {
                    let mut facts = facts.clone();
                    facts.meet(implied).map(|()| (*value, facts))
                };
                Some(cases.iter().filter_map(here).collect())
            }
            Self::Condition(_) => None,
        }
    }
}

/// Whether a variable that is one of `pair` on each of two paths may show which was taken.
pub(super) fn tells_apart(pair: [Option<&Known>; 2]) -> bool {
    let is_discrete =
        |known: &Known| !matches!(known, Known::Integer(x) if x.as_constant().is_none());
    match pair {
        [Some(Known::Condition(x)), Some(Known::Condition(y))] => !Rc::ptr_eq(x, y),
        [Some(a), Some(b)] => is_discrete(a) && is_discrete(b) && a.integer() != b.integer(),
        _ => false,
    }
}

/// An integer that is one of `pair` on each of two paths, whose facts learn which. Nothing is known
/// of it on a path where it is `None`.
pub(super) fn join_integers(
    pair: [Option<&Known>; 2],
    sides: &mut [Facts; 2],
) -> Option<Rc<Integer>> {
    let pair = pair.map(|known| known?.integer());
    let any = pair[0].or(pair[1])?;
    if pair[0] == pair[1] {
        return Some(Rc::clone(any));
    }
    let range = |k: usize| pair[k].map_or(Interval::of(any.ty), |x| x.range(&sides[k]));
    let joined = Integer::within(range(0).hull(range(1)), any.ty, &sides[0]);
    for (integer, facts) in pair.into_iter().zip(sides) {
        // A path that this contradicts is never taken, and may be left knowing anything.
        integer.and_then(|integer| {
            let difference = joined.exact(facts).minus(&integer.exact(facts))?;
            facts.restrict(&difference, Interval::point(0))
        });
    }
    Some(Rc::new(joined))
}

/// What is known of a variable where two paths meet, given its joined `integer` if it is one.
pub(super) fn with_cases(
    pair: [Option<&Known>; 2],
    integer: Option<Rc<Integer>>,
    [here, there]: &[Facts; 2],
) -> Option<Known> {
    let [Some(a), Some(b)] = pair else {
        return integer.map(Known::Integer);
    };
    if let (Known::Condition(x), Known::Condition(y)) = (a, b) {
        if Rc::ptr_eq(x, y) {
            return Some(a.clone());
        }
        let case = |truth| {
            Facts::either(
                x.assume(truth, here.clone()),
                y.assume(truth, there.clone()),
            )
        };
        return Some(Known::Condition(Rc::new(Condition::Cases(
            [false, true].map(case),
        ))));
    }
    match (a, b) {
        (Known::Tag(_, x), Known::Tag(_, y)) if Rc::ptr_eq(x, y) => return Some(a.clone()),
        _ if a.integer() == b.integer() => return integer.map(Known::Integer),
        _ => {}
    }
    let merge = |(mut cases, more): (Vec<Case>, Vec<Case>)| {
        for (value, facts) in more {
            match cases.iter_mut().find(|case| case.0 == value) {
                Some(case) => case.1 = facts.common(&case.1),
                None => cases.push((value, facts)),
            }
        }
        (cases.len() <= MAX_CASES).then_some(cases)
    };
    Some(match a.cases(here).zip(b.cases(there)).and_then(merge) {
        Some(cases) => Known::Tag(integer?, cases.into()),
        None => Known::Integer(integer?),
    })
}
