//! Finds whole numbers that meet linear constraints, or shows that there are none.
//!
//! Equalities are solved exactly, by Euclid's algorithm on their factors. Inequalities lose one
//! variable at a time by Fourier-Motzkin elimination, rounding as they go. Where that leaves a
//! variable only fractions, the search branches on either side of them.

use crate::analyse::prove::atoms::Budget;
use crate::analyse::prove::tape::gcd;

/// More rows than this come from an elimination that is getting out of hand.
const MAX_ROWS: usize = 400;

/// A search that branches more often than this is walking along a strip with no whole number in it.
const MAX_BRANCHES: usize = 64;

/// The effort ran out, or a number did not fit.
pub struct GaveUp;

pub type Solved<T> = Result<T, GaveUp>;

/// Factors by variable, in order. None is zero.
pub type Terms = Vec<(usize, i128)>;

/// A value for each variable.
pub type Model = Vec<i128>;

/// A sum that lies between two bounds, both included.
#[derive(Clone, Debug)]
pub struct Row {
    pub terms: Terms,
    pub least: Option<i128>,
    pub greatest: Option<i128>,
}

fn multiply_add(a: i128, b: i128, c: i128) -> Solved<i128> {
    let product = match (i64::try_from(a), i64::try_from(b)) {
        (Ok(a), Ok(b)) => Some(i128::from(a) * i128::from(b)),
        _ => a.checked_mul(b),
    };
    // The room that is left makes negation, and adding one, safe.
    let sum = product.and_then(|product| product.checked_add(c));
    sum.filter(|sum| sum.unsigned_abs() < 1 << 120)
        .ok_or(GaveUp)
}

/// `x * a + y * b`.
pub fn combine(x: i128, a: &[(usize, i128)], y: i128, b: &[(usize, i128)]) -> Solved<Terms> {
    let mut sum = Terms::with_capacity(a.len() + b.len());
    let (mut a, mut b) = (a.iter().peekable(), b.iter().peekable());
    while let Some(variable) = [a.peek(), b.peek()]
        .into_iter()
        .flatten()
        .map(|it| it.0)
        .min()
    {
        let [first, second] = [&mut a, &mut b].map(|side| {
            side.next_if(|term| term.0 == variable)
                .map_or(0, |term| term.1)
        });
        let factor = multiply_add(x, first, multiply_add(y, second, 0)?)?;
        sum.extend((factor != 0).then_some((variable, factor)));
    }
    Ok(sum)
}

pub fn evaluate(terms: &[(usize, i128)], model: &[i128]) -> Solved<i128> {
    (terms.iter()).try_fold(0, |sum, &(variable, factor)| {
        multiply_add(factor, model[variable], sum)
    })
}

fn divide_up(a: i128, b: i128) -> i128 {
    -(-a).div_euclid(b)
}

impl Row {
    pub fn holds(&self, model: &[i128]) -> Solved<bool> {
        let sum = evaluate(&self.terms, model)?;
        Ok(self.least.is_none_or(|it| sum >= it) && self.greatest.is_none_or(|it| sum <= it))
    }

    fn factor(&self, variable: usize) -> i128 {
        let found = self.terms.iter().find(|term| term.0 == variable);
        found.map_or(0, |term| term.1)
    }

    fn negate(&mut self) {
        self.terms.iter_mut().for_each(|term| term.1 = -term.1);
        (self.least, self.greatest) = (self.greatest.map(|it| -it), self.least.map(|it| -it));
    }

    /// Makes the factors coprime and the first positive, so that parallel rows are equal.
    fn reduce(&mut self) {
        let mut common = 0;
        for (_, factor) in &self.terms {
            common = gcd(common, factor.unsigned_abs());
            if common == 1 {
                break;
            }
        }
        if common > 1 {
            let common = common as i128;
            self.terms.iter_mut().for_each(|term| term.1 /= common);
            self.least = self.least.map(|it| divide_up(it, common));
            self.greatest = self.greatest.map(|it| it.div_euclid(common));
        }
        if self.terms.first().is_some_and(|term| term.1 < 0) {
            self.negate();
        }
    }

    /// Puts `variable + terms + constant` in the place of `variable`.
    fn shift(&mut self, variable: usize, terms: &Terms, constant: i128) -> Solved<()> {
        let factor = self.factor(variable);
        if factor != 0 {
            self.terms = combine(1, &self.terms, factor, terms)?;
            for bound in [&mut self.least, &mut self.greatest].into_iter().flatten() {
                *bound = multiply_add(-factor, constant, *bound)?;
            }
        }
        Ok(())
    }
}

/// A model of the rows whose values are near zero, if there is any.
pub fn solve(rows: Vec<Row>, variables: usize, fuel: &Budget) -> Solved<Option<Model>> {
    let branches = MAX_BRANCHES;
    descend(
        rows,
        Search {
            variables,
            fuel,
            branches,
        },
    )
}

#[derive(Clone, Copy)]
struct Search<'a> {
    variables: usize,
    fuel: &'a Budget,
    /// How many more times it may branch on the way down.
    branches: usize,
}

fn descend(rows: Vec<Row>, search: Search<'_>) -> Solved<Option<Model>> {
    if rows.len() > MAX_ROWS || !search.fuel.spend(1 + rows.len()) {
        return Err(GaveUp);
    }
    let Some(rows) = simplified(rows) else {
        return Ok(None);
    };
    let equalities = rows.iter().filter(|row| row.least == row.greatest);
    let terms = equalities.flat_map(|row| row.terms.iter().map(move |term| (row, *term)));
    if let Some((row, term)) = terms.min_by_key(|(row, term)| (term.1.abs(), row.terms.len())) {
        return solve_equality(row.clone(), term, rows, search);
    }
    match easiest_variable(&rows, search.variables) {
        Some(variable) => eliminate(variable, rows, search),
        None => Ok(Some(vec![0; search.variables])),
    }
}

/// The same rows with those that are parallel joined; `None` if they plainly contradict.
fn simplified(mut rows: Vec<Row>) -> Option<Vec<Row>> {
    rows.iter_mut().for_each(Row::reduce);
    rows.sort_unstable_by(|a, b| a.terms.cmp(&b.terms));
    rows.dedup_by(|row, kept| {
        let is_parallel = row.terms == kept.terms;
        if is_parallel {
            kept.least = kept.least.max(row.least);
            kept.greatest = kept.greatest.into_iter().chain(row.greatest).min();
        }
        is_parallel
    });
    let is_empty = |row: &Row| match row.terms[..] {
        [] => row.least > Some(0) || row.greatest.is_some_and(|it| it < 0),
        _ => row.greatest.is_some() && row.least > row.greatest,
    };
    if rows.iter().any(is_empty) {
        return None;
    }
    rows.retain(|row| !row.terms.is_empty() && row.least.or(row.greatest).is_some());
    Some(rows)
}

/// Solves for a variable whose factor is one, or else makes the other factors smaller than its.
fn solve_equality(
    equality: Row,
    (variable, factor): (usize, i128),
    mut rows: Vec<Row>,
    search: Search<'_>,
) -> Solved<Option<Model>> {
    let is_unit = factor.abs() == 1;
    let quotients = equality
        .terms
        .iter()
        .map(|&(other, own)| (other, -(own / factor)));
    let change: Terms = quotients
        .filter(|&(other, quotient)| quotient != 0 && (is_unit || other != variable))
        .collect();
    let constant = if is_unit {
        equality.least.unwrap_or(0) * factor
    } else {
        0
    };
    for row in &mut rows {
        row.shift(variable, &change, constant)?;
    }
    let Some(mut model) = descend(rows, search)? else {
        return Ok(None);
    };
    model[variable] = multiply_add(1, evaluate(&change, &model)?, model[variable] + constant)?;
    Ok(Some(model))
}

/// The variable whose elimination loses no precision, if there is one, and adds the fewest rows.
fn easiest_variable(rows: &[Row], variables: usize) -> Option<usize> {
    // For bounds from below and from above: their number, and their greatest factor.
    let mut sides = vec![[(0_i64, 0); 2]; variables];
    for row in rows {
        for &(variable, factor) in &row.terms {
            for (side, bound) in [row.least, row.greatest].into_iter().enumerate() {
                if bound.is_some() {
                    let (count, widest) = &mut sides[variable][side ^ usize::from(factor < 0)];
                    (*count, *widest) = (*count + 1, factor.abs().max(*widest));
                }
            }
        }
    }
    let used = (0..variables).filter(|variable| sides[*variable] != [(0, 0); 2]);
    used.min_by_key(|variable| {
        let [(below, one), (above, other)] = sides[*variable];
        (one.min(other).max(1), below * above - below - above)
    })
}

fn eliminate(variable: usize, rows: Vec<Row>, search: Search<'_>) -> Solved<Option<Model>> {
    let (mut bounds, others): (Vec<Row>, Vec<Row>) =
        rows.into_iter().partition(|row| row.factor(variable) != 0);
    for row in bounds.iter_mut().filter(|row| row.factor(variable) < 0) {
        row.negate();
    }
    let mut shadow = others.clone();
    for (position, lower) in bounds.iter().enumerate() {
        for (other, upper) in bounds.iter().enumerate() {
            if let (Some(least), Some(greatest), true) =
                (lower.least, upper.greatest, other != position)
            {
                let (a, b) = (lower.factor(variable), upper.factor(variable));
                shadow.push(Row {
                    terms: combine(b, &lower.terms, -a, &upper.terms)?,
                    least: Some(multiply_add(b, least, multiply_add(-a, greatest, 0)?)?),
                    greatest: None,
                });
            }
        }
    }
    let Some(mut model) = descend(shadow, search)? else {
        return Ok(None);
    };
    model[variable] = 0;
    let (mut least, mut greatest) = (i128::MIN, i128::MAX);
    for row in &bounds {
        let (factor, rest) = (row.factor(variable), evaluate(&row.terms, &model)?);
        least = (row.least).map_or(least, |it| least.max(divide_up(it - rest, factor)));
        greatest =
            (row.greatest).map_or(greatest, |it| greatest.min((it - rest).div_euclid(factor)));
    }
    if least <= greatest {
        model[variable] = 0.clamp(least, greatest);
        return Ok(Some(model));
    }
    let branches = search.branches.checked_sub(1).ok_or(GaveUp)?;
    for (least, greatest) in [(None, Some(greatest)), (Some(greatest + 1), None)] {
        let terms = vec![(variable, 1)];
        let side = [Row {
            terms,
            least,
            greatest,
        }];
        if let Some(model) = descend(
            [&others[..], &bounds, &side].concat(),
            Search { branches, ..search },
        )? {
            return Ok(Some(model));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_systems_have_a_model_exactly_if_trying_all_values_finds_one() {
        let mut seed = 1_u64;
        let mut below = |bound: u64| {
            seed = seed
                .wrapping_mul(6364136223846793005)
                .wrapping_add(1442695040888963407);
            i128::from((seed >> 33) % bound)
        };
        let mut solvable = 0;
        for _ in 0..2000 {
            let within = |variable| Row {
                terms: vec![(variable, 1)],
                least: Some(-3),
                greatest: Some(3),
            };
            let mut rows = Vec::from_iter((0..3).map(within));
            for _ in 0..=below(3) {
                let terms = (0..3).map(|variable| (variable, below(15) - 7));
                let (terms, least) = (terms.filter(|term| term.1 != 0).collect(), below(21) - 10);
                let greatest = Some(least + below(4)).filter(|_| below(3) > 0);
                rows.push(Row {
                    terms,
                    least: Some(least),
                    greatest,
                });
            }
            let meets =
                |model: &[i128]| rows.iter().all(|row| matches!(row.holds(model), Ok(true)));
            let exists = (0..343).any(|n| meets(&[n % 7 - 3, n / 7 % 7 - 3, n / 49 - 3]));
            let Ok(found) = solve(rows.clone(), 3, &Budget::new(100_000)) else {
                panic!("gave up on {rows:?}");
            };
            assert_eq!(
                found.as_deref().map(meets),
                exists.then_some(true),
                "{rows:?}"
            );
            solvable += usize::from(exists);
        }
        assert!((500..1500).contains(&solvable));
    }
}
