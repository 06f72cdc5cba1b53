//! The clauses around one centre: whether they say anything, and whether another group says the same.

use undertone::{Clause, add, dot};

use super::Said;
use super::space::meaning;
use crate::quotes::Candidate;
use crate::ranking::{ranked, union};

/// The least mean cosine of a clause's embedding with those of the others in its group.
const AKIN: f32 = 0.25;
/// A group whose clauses are on average vaguer than this says nothing, as "worst app ever" does.
const VAGUEST: f32 = 0.15;
/// One whose clauses are on average weaker than this only tells the story, as "I ordered two" does.
const WEAKEST: f32 = 0.6;
/// Two groups are one theme if their clauses' embeddings have this mean cosine. That is not relative to the file, so it
/// holds together a file that has one complaint only.
const TWINS: f32 = 0.58;
/// A few wordings are little evidence of a theme of their own, however often they are repeated.
const TWINS_WITH_FEW_WORDINGS: f32 = 0.46;
const MANY_WORDINGS: usize = 12;
/// A group is also part of a larger one that has this share of its rows.
const CONTAINED: f32 = 0.85;

/// A clause in a group.
#[derive(Clone, Copy)]
pub(super) struct Member<'a> {
    pub said: Said<'a>,
    /// Its cosine with the group's centre.
    pub closeness: f32,
}

impl<'a> Member<'a> {
    /// How well it stands for its group: typical, strongly felt, and specific.
    pub fn merit(&self) -> f32 {
        let Clause { strength, vagueness, .. } = self.said.clause;
        let readable = if self.said.is_foreign { 0.1 } else { 1.0 };
        readable * self.closeness * strength * (1.0 - 1.5 * vagueness).clamp(0.1, 1.25) / 1.25
    }

    pub fn candidate(&self) -> Candidate<'a> {
        Candidate { row: self.said.row, clause: &self.said.clause.excerpt, merit: self.merit() }
    }
}

/// The clauses around one centre.
pub(super) struct Group<'a> {
    pub members: Vec<Member<'a>>,
    /// Theirs, in order, each once.
    pub rows: Vec<usize>,
    /// The sum of their unit embeddings.
    meanings: Vec<f32>,
}

impl<'a> Group<'a> {
    /// Leaves out the members that are unlike the others. Those seem close where one theme fills most of a file, since
    /// all that is not about it lies on the far side of the mean.
    pub fn new(mut members: Vec<Member<'a>>) -> Self {
        let (all, others) = (sum_of_meanings(&members), members.len() as f32 - 1.0);
        members.retain(|member| dot(&meaning(member.said.clause), &all) - 1.0 >= AKIN * others);
        let mut rows: Vec<_> = members.iter().map(|member| member.said.row).collect();
        rows.dedup();
        Self { meanings: sum_of_meanings(&members), members, rows }
    }

    /// The mean of a value over its clauses. Those at the centre count most, since they show best what the group is.
    fn mean(&self, value: fn(&Clause) -> f32) -> f32 {
        let weights = self.members.iter().map(|it| it.closeness * it.closeness);
        let weighed = self.members.iter().zip(weights.clone()).map(|(it, weight)| weight * value(it.said.clause));
        weighed.sum::<f32>() / weights.sum::<f32>()
    }

    fn is_twin_of(&self, other: &Self) -> bool {
        let least = if self.has_many_wordings() && other.has_many_wordings() { TWINS } else { TWINS_WITH_FEW_WORDINGS };
        dot(&self.meanings, &other.meanings) >= least * self.members.len() as f32 * other.members.len() as f32
    }

    fn has_many_wordings(&self) -> bool {
        let mut seen = Vec::new();
        self.members.iter().any(|member| {
            let text = &member.said.clause.excerpt.text;
            if !seen.contains(&text) {
                seen.push(text);
            }
            seen.len() >= MANY_WORDINGS
        })
    }
}

fn sum_of_meanings(members: &[Member]) -> Vec<f32> {
    let mut sum = Vec::new();
    members.iter().for_each(|member| add(&mut sum, &meaning(member.said.clause), 1.0));
    sum
}

/// Groups that say the same, the largest first.
pub(super) struct Theme<'a> {
    pub parts: Vec<Group<'a>>,
    pub rows: Vec<usize>,
}

impl<'a> Theme<'a> {
    fn has_twin_of(&self, group: &Group) -> bool {
        self.parts.iter().any(|part| part.is_twin_of(group))
    }

    fn contains(&self, group: &Group) -> bool {
        let shared = group.rows.iter().filter(|row| self.rows.binary_search(row).is_ok()).count();
        shared as f32 >= CONTAINED * group.rows.len() as f32
    }

    fn take(&mut self, group: Group<'a>) {
        self.rows = union(&self.rows, &group.rows);
        self.parts.push(group);
    }
}

/// The themes, the largest first. Vague groups are dropped, and weak ones count only as the twins of others.
pub(super) fn merge_twins(mut groups: Vec<Group>) -> Vec<Theme> {
    groups.retain(|group| group.mean(|clause| clause.vagueness) < VAGUEST);
    let by_size = ranked(groups, |group| group.rows.len() as f32).into_iter();
    let (strong, weak): (Vec<_>, Vec<_>) = by_size.partition(|group| group.mean(|clause| clause.strength) > WEAKEST);
    let mut themes: Vec<Theme> = Vec::new();
    for group in strong {
        match themes.iter_mut().find(|theme| theme.has_twin_of(&group) || theme.contains(&group)) {
            Some(theme) => theme.take(group),
            None => themes.push(Theme { rows: group.rows.clone(), parts: vec![group] }),
        }
    }
    for group in weak {
        if let Some(theme) = themes.iter_mut().find(|theme| theme.has_twin_of(&group)) {
            theme.take(group);
        }
    }
    ranked(themes, |theme| theme.rows.len() as f32)
}
