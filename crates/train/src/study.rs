//! Trains variants of one recipe with several seeds, on states that are computed once.

use anyhow::{Context, Result};
use serde_json::Value;

use crate::messages::tell;
use crate::networks::Run;
use crate::networks::frozen::Setting;
use crate::recipe::{Recipe, Study};
use crate::run::Network;
use crate::scoring::metrics::Scores;

/// One seed's scores, by task and set.
pub struct Trial {
    /// On the dev rows.
    pub dev: Vec<(String, Scores)>,
    /// On the test rows.
    pub test: Vec<(String, Scores)>,
}

/// All runs of one variant.
pub struct Variant {
    /// Its name in the recipe.
    pub name: String,
    /// One for each seed.
    pub trials: Vec<Trial>,
}

/// Puts the keys of `changes` into `keys`, table by table.
fn merge(keys: &mut Value, changes: &Value) {
    match (keys, changes) {
        (Value::Object(keys), Value::Object(changes)) => {
            changes.iter().for_each(|(key, change)| merge(keys.entry(key).or_insert(Value::Null), change))
        }
        (keys, changes) => *keys = changes.clone(),
    }
}

impl Run<'_> {
    /// Runs the study, and hands over each variant as it ends. A variant's own `seeds` overrides the study's.
    pub fn study(&self, study: &Study, mut report: impl FnMut(Variant)) -> Result<()> {
        let mut variants = Vec::new();
        for mut changes in study.variants.clone() {
            let name = changes
                .remove("name")
                .and_then(|name| name.as_str().map(String::from))
                .context("a variant has no name")?;
            let seeds = changes.remove("seeds").and_then(|seeds| seeds.as_u64()).unwrap_or(study.seeds);
            let mut keys = serde_json::to_value(&self.recipe)?;
            merge(&mut keys, &changes.into());
            let recipe: Recipe =
                serde_json::from_value(keys).with_context(|| format!("the variant {name:?} is not valid"))?;
            recipe.check()?;
            variants.push((name, seeds, recipe));
        }
        let data = &self.load()?;
        let network =
            Network::of(&self.recipe, data)?.context("a study compares picture, sarcasm or cross-lingual networks")?;
        let frozen = &network.freeze(self, data)?;
        for (name, seeds, recipe) in variants {
            let trial = |seed| {
                tell(&format!("{name}, seed {seed}"));
                let trained =
                    network.train(Setting { run: self, recipe: &Recipe { seed, ..recipe.clone() }, data, frozen })?;
                Ok(Trial { dev: trained.outcome.exported, test: trained.test })
            };
            let trials = (0..seeds).map(trial).collect::<Result<_>>()?;
            report(Variant { name, trials });
        }
        Ok(())
    }
}
