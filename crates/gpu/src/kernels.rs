//! The shaders, and the grid that each runs on.
//!
//! Every shader has its arguments at binding 0, starting with the output's rows and width; its output at 1; and its
//! inputs from 2 on.

/// Threads of a workgroup, in all shaders but the matrix product.
const THREADS: usize = 64;
/// Rows and columns of the output that one workgroup of the matrix product computes.
const TILE: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kernel {
    Input,
    Embed,
    Linear,
    Norm,
    /// The head's size fixes the length of an array in registers, so each has its own pipeline.
    Attention {
        head_size: usize,
    },
    Gather,
    Stack,
    Combine,
    Pool,
}

impl Kernel {
    pub fn source(self) -> String {
        const CODES: &str = include_str!("shaders/codes.wgsl");
        const ELEMENTS: &str = include_str!("shaders/elements.wgsl");
        let body = match self {
            Self::Embed => [CODES, include_str!("shaders/embed.wgsl")].concat(),
            Self::Linear => [CODES, include_str!("shaders/linear.wgsl")].concat(),
            Self::Norm => include_str!("shaders/norm.wgsl").into(),
            Self::Attention { head_size } => {
                format!("const HEAD = {}u;\n{}", head_size / 4, include_str!("shaders/attention.wgsl"))
            }
            Self::Input => [ELEMENTS, include_str!("shaders/input.wgsl")].concat(),
            Self::Gather => [ELEMENTS, include_str!("shaders/gather.wgsl")].concat(),
            Self::Stack => [ELEMENTS, include_str!("shaders/stack.wgsl")].concat(),
            Self::Combine => [ELEMENTS, include_str!("shaders/combine.wgsl")].concat(),
            Self::Pool => [ELEMENTS, include_str!("shaders/pool.wgsl")].concat(),
        };
        format!("@group(0) @binding(0) var<storage, read> arguments: array<u32>;\n{body}")
    }

    /// Workgroups for an output of this shape.
    pub fn grid(self, rows: usize, width: usize) -> [u32; 2] {
        match self {
            Self::Linear => [rows.div_ceil(TILE), width.div_ceil(TILE)],
            Self::Norm => [rows, 1],
            Self::Attention { head_size } => [rows.div_ceil(THREADS), width / head_size],
            // A workgroup takes 8 rows of 8 vectors.
            Self::Input | Self::Embed | Self::Gather | Self::Stack | Self::Combine | Self::Pool => {
                [rows.div_ceil(8), width.div_ceil(32)]
            }
        }
        .map(|count| count as u32)
    }
}
