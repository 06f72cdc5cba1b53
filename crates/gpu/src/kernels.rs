//! The shaders, and the grid that each runs on.
//!
//! Every shader has its arguments at binding 0, starting with the output's rows and width; its output at 1; and its
//! further buffers from 2 on.

use crate::Arithmetic;

/// The most queries of one workgroup of attention.
pub(crate) const QUERIES: usize = 32;
/// Up to here, the matrix product's large tiles would leave most of a GPU idle.
pub(crate) const FEW_ROWS: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kernel {
    Input,
    Embed,
    Round,
    Linear {
        arithmetic: Arithmetic,
        few_rows: bool,
    },
    /// For integers it also rounds its output, which a linear layer reads next.
    Norm(Arithmetic),
    /// The head's size fixes the length of an array in registers, so each has its own pipeline.
    Attention {
        head_size: usize,
    },
    Gather,
    Stack,
    Combine,
    Pool,
}

macro_rules! shaders {
    ($($name:literal),+) => { concat!($(include_str!(concat!("shaders/", $name, ".wgsl"))),+) };
}

impl Kernel {
    pub fn source(self) -> String {
        let body = match self {
            Self::Embed => shaders!("codes", "embed").into(),
            Self::Round => shaders!("rounding", "round").into(),
            Self::Linear { arithmetic, few_rows } => {
                let products = match arithmetic {
                    Arithmetic::Floats => shaders!("linear/floats"),
                    Arithmetic::Integers => shaders!("linear/integers"),
                };
                let shape = if few_rows { shaders!("linear/few_rows") } else { shaders!("linear/many_rows") };
                [shaders!("codes", "linear/common"), products, shape].concat()
            }
            Self::Norm(Arithmetic::Floats) => ["fn round_row(row: u32, thread: u32) {}\n", shaders!("norm")].concat(),
            Self::Norm(Arithmetic::Integers) => {
                let rounded = "@group(0) @binding(5) var<storage, read_write> rounded: array<u32>;\n";
                [rounded, shaders!("rounding", "norm")].concat()
            }
            Self::Attention { head_size } => {
                format!("const HEAD = {}u;\nconst QUERIES = {QUERIES}u;\n{}", head_size / 4, shaders!("attention"))
            }
            Self::Input => shaders!("elements", "input").into(),
            Self::Gather => shaders!("elements", "gather").into(),
            Self::Stack => shaders!("elements", "stack").into(),
            Self::Combine => shaders!("elements", "combine").into(),
            Self::Pool => shaders!("elements", "pool").into(),
        };
        format!("@group(0) @binding(0) var<storage, read> arguments: array<u32>;\n{body}")
    }

    /// Workgroups for an output of this shape. For attention, `rows` counts the runs of queries.
    pub fn grid(self, rows: usize, width: usize) -> [u32; 2] {
        let [tile_rows, tile_columns] = match self {
            Self::Linear { few_rows: false, .. } => [64, 64],
            Self::Norm(_) | Self::Round => [1, width],
            Self::Attention { head_size } => [1, head_size],
            Self::Linear { few_rows: true, .. } => [8, 32],
            Self::Input | Self::Embed | Self::Gather | Self::Stack | Self::Combine | Self::Pool => [8, 32],
        };
        [rows.div_ceil(tile_rows) as u32, width.div_ceil(tile_columns) as u32]
    }
}
