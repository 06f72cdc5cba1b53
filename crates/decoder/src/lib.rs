//! Decodes JPEG, PNG, WebP and GIF for the command and for Node. A browser has its own decoder.

use std::io::{BufRead, Cursor, Seek};

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};
use undertone::{Code, Error, Picture, Result};

fn invalid(cause: impl Into<ImageError>) -> Error {
    let message = match cause.into() {
        ImageError::Unsupported(_) => "the file is no JPEG, PNG, WebP or GIF picture".into(),
        cause => format!("the picture is damaged: {cause}"),
    };
    Error::new(Code::InvalidImage, message)
}

/// The picture in a file's bytes, upright. Of an animation, the first frame.
pub fn decode(bytes: &[u8]) -> Result<Picture> {
    read(Cursor::new(bytes))
}

/// [`decode`] for an open file, of which only the start is read if it is no picture.
pub fn read(file: impl BufRead + Seek) -> Result<Picture> {
    let mut reader = ImageReader::new(file).with_guessed_format().map_err(invalid)?;
    let mut limits = image::Limits::default();
    // The most pixels, at four channels of 16 bits.
    limits.max_alloc = Some(8 * undertone::MAX_PIXELS);
    reader.limits(limits);
    // Browsers show a WebP as it is stored, whatever its EXIF says.
    let turns = reader.format() != Some(ImageFormat::WebP);
    let mut decoder = reader.into_decoder().map_err(invalid)?;
    Picture::check_size(decoder.dimensions().into())?;
    let orientation = if turns { decoder.orientation().map_err(invalid)? } else { Orientation::NoTransforms };
    let image = DynamicImage::from_decoder(decoder).map_err(invalid)?;
    let (size, columns) = ([image.width(), image.height()], image.width() as usize);
    let picture = if image.color().bytes_per_pixel() == 2 * image.color().channel_count() {
        // Browsers keep the high byte of 16 bits, where the library would round.
        let high: Vec<u8> = image.into_rgba16().iter().map(|value| (value >> 8) as u8).collect();
        Picture::new::<4>(size, &high, columns)?
    } else if image.has_alpha() {
        Picture::new::<4>(size, &image.into_rgba8(), columns)?
    } else {
        Picture::new::<3>(size, &image.into_rgb8(), columns)?
    };

    // Turning the small square spares a copy of the whole photo.
    let side = Picture::SIDE as u32;
    let square = image::RgbaImage::from_raw(side, side, picture.rgba().into()).unwrap_or_default();
    let mut square = DynamicImage::from(square);
    square.apply_orientation(orientation);
    // EXIF's orientations 5 to 8 lie on their side.
    let size = if orientation.to_exif() >= 5 { [size[1], size[0]] } else { size };
    Picture::new::<4>(size, square.as_bytes(), Picture::SIDE)
}
