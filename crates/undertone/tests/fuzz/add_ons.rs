//! Add-ons with random weights, small enough to be opened thousands of times.

use fastrand::Rng;
use undertone::file::{EXTENDS, ModelFile, PICTURE_SPEC, SARCASM_SPEC, Writer};
use undertone::fusion::PictureSpec;
use undertone::sarcasm::{SarcasmSpec, WORD_TABLES};
use undertone::spec::Task;
use undertone_cpu::Cpu;
use undertone_nets::hct::{Hct, HctConfig};
use undertone_nets::sarcasm::{DOCUMENT_WIDTH, SarcasmConfig, SarcasmNet};
use undertone_nets::vision::{Vision, VisionConfig};
use undertone_nets::{Backend, LayerConfig, Quantized, Result, Upload, Weights};

/// Makes up each weight that a network asks for, and writes it to an add-on.
struct RandomWeights {
    writer: Writer,
    rng: Rng,
}

impl RandomWeights {
    fn for_core(core: &ModelFile) -> Self {
        let mut writer = Writer::default();
        writer.describe(EXTENDS, &core.core_id()).unwrap();
        Self { writer, rng: Rng::with_seed(0) }
    }

    fn values(&mut self, count: usize) -> Vec<f32> {
        (0..count).map(|_| self.rng.f32() - 0.5).collect()
    }

    fn vector(&mut self, name: &str, length: usize) -> Vec<f32> {
        let values = self.values(length);
        self.writer.floats(name, &values);
        values
    }

    fn matrix(&mut self, name: &str, rows: usize, columns: usize) -> Quantized<'static> {
        let matrix = Quantized::linear(&self.values(rows * columns), columns, 7);
        self.writer.matrix(name, &matrix);
        matrix
    }
}

impl Weights<Cpu> for RandomWeights {
    fn linear(&mut self, name: &str, outputs: usize, inputs: usize) -> Result<<Cpu as Backend>::Linear> {
        let weight = self.matrix(&format!("{name}.weight"), outputs, inputs);
        Cpu::default().upload_linear(&weight, &self.vector(&format!("{name}.bias"), outputs))
    }

    fn table(&mut self, name: &str, rows: usize, width: usize) -> Result<<Cpu as Backend>::Table> {
        Cpu::default().upload_table(&self.matrix(&format!("{name}.weight"), rows, width))
    }

    fn norm(&mut self, name: &str, width: usize, epsilon: f32) -> Result<<Cpu as Backend>::Norm> {
        let [weight, bias] = ["weight", "bias"].map(|part| self.vector(&format!("{name}.{part}"), width));
        Cpu::default().upload_norm(&weight, &bias, epsilon)
    }
}

pub fn picture(core: &ModelFile) -> Vec<u8> {
    let (core_spec, mut weights) = (core.spec().unwrap(), RandomWeights::for_core(core));
    let tasks = vec![Task::Sentiment, Task::Term];
    let vision = VisionConfig { layers: 2, layer: LayerConfig { width: 16, heads: 1, inner: 32, epsilon: 1e-6 } };
    let fusion = HctConfig {
        layer: core_spec.encoder.layer(),
        picture_width: vision.layer.width,
        layers: 1,
        direct_text: true,
        direct_picture: true,
        classes: tasks.iter().map(|task| core_spec.questions[task].classes.len()).sum(),
    };
    Vision::load(&mut weights, vision).unwrap();
    Hct::load(&mut weights, fusion).unwrap();
    let spec = PictureSpec { vision, regions: 4, fusion, tasks, temperature: 1.0 };
    weights.writer.describe(PICTURE_SPEC, &spec).unwrap();
    weights.writer.finish().unwrap()
}

pub fn sarcasm(core: &ModelFile) -> Vec<u8> {
    let (encoder, mut weights) = (core.spec().unwrap().encoder, RandomWeights::for_core(core));
    let network = SarcasmConfig { layers: 1, hidden: 16 };
    SarcasmNet::load(&mut weights, network, encoder.layer()).unwrap();
    let words: Vec<_> = (0..encoder.vocab_size as u32).map(|piece| (piece, 5)).collect();
    for name in WORD_TABLES {
        weights.matrix(name, words.len(), DOCUMENT_WIDTH);
    }
    weights
        .writer
        .describe(SARCASM_SPEC, &SarcasmSpec { network, words, temperature: 1.0, languages: Vec::new() })
        .unwrap();
    weights.writer.finish().unwrap()
}
