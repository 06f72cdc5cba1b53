//! Tells a clause that only gives a verdict from one that says what it is about.
//!
//! It compares the clause's embedding with those of some examples of each kind. The space is shared by all languages,
//! so English examples serve them all, but for some slang. They never name a theme.

use undertone_nets::Backend;

use crate::{Model, Result, dot, unit};

const VAGUE: &str = "terrible|very bad|worst app ever|so disappointed|I do not recommend it|never buying here again|\
    what a waste|I hate it|one star|useless rubbish|bad product|awful experience|so annoying|please fix this|\
    I am uninstalling it|shame on this company|what is going on?|I tried many times|this game is trash|\
    it used to be good|what garbage software is this|the developers are idiots|there is no way|still the same problem|\
    how do I solve this?|what is the point?|it is not possible|nothing helps|do not buy from this brand|\
    this app is useless|I have no words|why?|this is a big issue|the worst shop|not good at all|I regret it|\
    a horrible place|it gets worse and worse|excellent|very good|I love it|highly recommended|will come back|\
    five stars|thank you|very satisfied|the best app|great product|this place is amazing|I enjoyed it|keep it up|\
    it is okay|I am facing a problem|not worth buying|垃圾软件|太辣鸡了|差评|怎么回事|quá thất vọng|không nên mua";

const SPECIFIC: &str = "it keeps crashing|cannot log in|too many ads|too expensive|the parcel was late|awful delivery|\
    the staff were rude|it arrived broken|the battery is terrible|the room was dirty|wrong size|the fabric is thin|\
    no refund|very slow to load|the food was cold|support never replied|hard to use|a part is missing|it is noisy|\
    worst customer service|not as advertised|the update broke it|ugly interface|the app freezes|it will not connect|\
    horrible sound|poor quality|I was charged twice|the code never came|videos do not play|they sent another colour|\
    bad packaging|a long wait|it smells bad|too many cheaters|the plot is boring|it stopped working in a week|\
    my order was cancelled|fast delivery|friendly staff|the food is amazing|fair price|easy to use|clean and quiet|\
    well packed|the sound is clear|cosy atmosphere|it fits well|great service|excellent quality|I love the design|\
    I learned a lot|the app is not responding|一直闪退|太卡了|giao thiếu hàng";

/// Every example. A model keeps their pieces itself, so that a report never waits for a pack that its rows do not need.
pub fn examples() -> impl Iterator<Item = &'static str> {
    VAGUE.split('|').chain(SPECIFIC.split('|'))
}

/// The examples' embeddings.
pub(crate) struct Examples {
    vague: Vec<Vec<f32>>,
    specific: Vec<Vec<f32>>,
    /// From the mean of the specific ones to that of the vague ones.
    axis: Vec<f32>,
}

impl Examples {
    /// How much nearer a unit vector is to its nearest vague example than to its nearest specific one, plus its place
    /// on the axis between the two kinds.
    pub fn vagueness(&self, clause: &[f32]) -> f32 {
        let nearest = |examples: &[Vec<f32>]| examples.iter().map(|it| dot(it, clause)).fold(0.0, f32::max);
        nearest(&self.vague) - nearest(&self.specific) + dot(&self.axis, clause)
    }
}

impl<B: Backend> Model<B> {
    /// Embeds the examples on their first use.
    pub(crate) async fn vagueness_examples(&self) -> Result<&Examples> {
        if let Some(examples) = self.vagueness.get() {
            return Ok(examples);
        }
        let (vague, specific) = (self.embed_list(VAGUE).await?, self.embed_list(SPECIFIC).await?);
        let mean =
            |examples: &[Vec<f32>], at: usize| examples.iter().map(|it| it[at]).sum::<f32>() / examples.len() as f32;
        let axis = (0..self.spec().encoder.hidden_size).map(|at| mean(&vague, at) - mean(&specific, at));
        let axis = unit(axis.collect()).unwrap_or_default();
        Ok(self.vagueness.get_or_init(|| Examples { vague, specific, axis }))
    }

    /// Leaves out what the model cannot read.
    async fn embed_list(&self, list: &str) -> Result<Vec<Vec<f32>>> {
        let texts = list.split('|').map(|text| Ok(self.prompter.tokenizer().encode(text)));
        Ok(self.embed_texts(texts).await?.into_iter().filter_map(|result| result.ok()?.embedding).collect())
    }
}
