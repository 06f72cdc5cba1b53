//! `undertone train` and `undertone export`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use undertone_train::recipe::{Method, PictureRecipe, Recipe, SetRecipe, TransferRecipe};
use undertone_train::{BuiltIn, Candle, Checkpoint, Run};

use crate::args::{Export, MethodName, Train};
use crate::terminal::{print, printable};
use crate::{models, report};

pub fn train(args: Train) -> Result<()> {
    let backend = Candle::on(&args.device)?;
    let mut recipe = match &args.recipe {
        Some(path) => Recipe::read(path, args.data.as_deref().unwrap_or(Path::new(".")))?,
        None => {
            let (dev, map) = (args.dev.into_iter().collect(), args.labelled.map.iter().cloned().collect());
            let transfer = args.method.map(|method| TransferRecipe {
                method: if matches!(method, MethodName::Sadan) { Method::Sadan } else { Method::TopicGate },
                unlabelled: args.unlabelled,
                lexicons: args.lexicon,
                ..TransferRecipe::default()
            });
            Recipe {
                transfer,
                picture: Some(PictureRecipe::default()),
                sets: vec![SetRecipe {
                    train: args.files,
                    dev,
                    map,
                    tasks: args.answers.tasks(),
                    ..SetRecipe::default()
                }],
                ..Recipe::default()
            }
        }
    };
    recipe.base = args.from.or(recipe.base);
    recipe.epochs = args.epochs.or(recipe.epochs);
    recipe.seed = args.seed.unwrap_or(recipe.seed);
    recipe.batch_size = args.batch_size.unwrap_or(recipe.batch_size);
    recipe.learning_rate = args.learning_rate.unwrap_or(recipe.learning_rate);
    if let Some((transfer, rate)) = recipe.transfer.as_mut().zip(args.learning_rate) {
        transfer.learning_rate = rate;
    }
    recipe.bits = args.bits.unwrap_or(recipe.bits);
    recipe.vocabulary.from.extend(args.vocabulary_from);

    let named = |recipe: PathBuf| {
        Path::new("checkpoints").join(recipe.file_name().unwrap_or_default()).with_extension("safetensors")
    };
    let output = args.output.or(args.recipe.clone().map(named)).unwrap_or_default();
    let (options, data, recipe_file) = (args.labelled.options(), args.data.as_deref(), args.recipe.as_deref());
    let built_in =
        BuiltIn { core: models::CORE, picture: models::PICTURE, sarcasm: models::SARCASM, pack: models::pack };
    let run = Run { recipe, recipe_file, options, data, built_in, backend, output: &output, resume: args.resume };
    if let Some(study) = &run.recipe.study {
        return run.study(study, |variant| print(&report::variant_table(&variant)));
    }
    let outcome = run.train()?;
    if !outcome.exported.is_empty() {
        print(&report::dev_table(&outcome));
    }
    outcome.notes.iter().for_each(|note| print(&printable(note)));
    print(&printable(&format!("Wrote {}.", output.display())));
    if outcome.has_checkpoint {
        print(&printable(&format!("Its float weights are in {}.", Checkpoint::beside(&output).display())));
    }
    Ok(())
}

pub fn export(args: &Export) -> Result<()> {
    undertone_train::export(&args.checkpoint, args.bits, &args.output)?;
    print(&printable(&format!("Wrote {}. Score it with `undertone eval`.", args.output.display())));
    Ok(())
}
