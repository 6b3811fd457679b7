//! The methods of `ptxgen.TensorMap`.

use std::str::FromStr;

use ptx_host::driver::{self, L2Promotion};
use ptxgen::launch::{self, Place};
use ptxgen::run::MapOptions;
use ptxgen_launch::tensor::TensorBox;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arguments::{Reader, count, counts};
use crate::cuda::{self, Preparation};
use crate::errors::{InvalidTypeError, InvalidValueError, about, exception};
use crate::frameworks::Detail;
use crate::keywords::parse;
use crate::map_class::TensorMap;

type Keyword<'a, 'py> = Option<&'a Bound<'py, PyAny>>;

#[pymethods]
impl TensorMap {
    #[new]
    #[pyo3(signature = (
        tensor, r#box = None, *, swizzle = None, interleave = None, fill = None, element_strides = None, r#type = None,
        shape = None, strides = None, lower = None, upper = None, channels = None, pixels = None, l2_promotion = None
    ))]
    #[expect(clippy::too_many_arguments, reason = "these are Python's keywords")]
    fn new<'py>(
        tensor: &Bound<'py, PyAny>,
        r#box: Keyword<'_, 'py>,
        swizzle: Keyword<'_, 'py>,
        interleave: Keyword<'_, 'py>,
        fill: Keyword<'_, 'py>,
        element_strides: Keyword<'_, 'py>,
        r#type: Option<String>,
        shape: Keyword<'_, 'py>,
        strides: Keyword<'_, 'py>,
        lower: Keyword<'_, 'py>,
        upper: Keyword<'_, 'py>,
        channels: Keyword<'_, 'py>,
        pixels: Keyword<'_, 'py>,
        l2_promotion: Keyword<'_, 'py>,
    ) -> PyResult<Self> {
        let py = tensor.py();
        let view = Reader::default().view(tensor, Detail::Shape);
        let view = view.map_err(|error| about(py, "the map's tensor", error))?;
        let tensor_box = match (r#box, lower, upper, channels, pixels) {
            (Some(tile), None, None, None, None) => TensorBox::Tiled(inside_out("box", tile)?),
            (None, Some(lower), Some(upper), Some(channels), Some(pixels)) => TensorBox::Im2col {
                lower_corner: inside_out("lower", lower)?,
                upper_corner: inside_out("upper", upper)?,
                channels: count("channels", channels)?,
                pixels: count("pixels", pixels)?,
            },
            _ => {
                return Err(InvalidTypeError::new_err(
                    "give either `box`, or for im2col all of `lower`, `upper`, `channels` and `pixels`",
                ));
            }
        };
        let element = r#type.as_deref().map(launch::TensorMap::element_named);
        let options = MapOptions {
            tensor_box,
            element: element.transpose().map_err(exception)?,
            sizes: shape.map(|it| inside_out("shape", it)).transpose()?,
            strides: strides.map(|it| inside_out("strides", it)).transpose()?,
            element_strides: (element_strides.map(|it| inside_out("element_strides", it)))
                .transpose()?,
            interleave: choice("interleave", interleave, "give None, 16 or 32")?,
            swizzle: choice("swizzle", swizzle, "give None, 32, 64 or 128")?,
            fill: choice("fill", fill, "give zero or nan")?,
        };
        let promotion = promotion(l2_promotion)?;
        let mut map = launch::TensorMap::new(&view, options).map_err(exception)?;
        if let Place::Gpu(gpu) = view.place {
            let context = &Preparation::begin(gpu)?.context;
            let bytes = driver::encode_tensor_map(context, &map.description, promotion);
            map.from_driver = Some(bytes.map_err(cuda::failure)?);
        }
        Ok(Self {
            tensor: tensor.clone().unbind(),
            view,
            map: map.into(),
        })
    }

    /// The 128 bytes of a map over a CUDA tensor.
    fn tobytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let advice = "an array on the CPU has an address only during a launch; pass the map itself";
        let bytes = self.map.from_driver;
        let bytes = bytes.ok_or_else(|| InvalidValueError::new_err(advice))?;
        Ok(PyBytes::new(py, &bytes))
    }

    fn __repr__(&self) -> String {
        let map = &self.map.description;
        let shape = Vec::from_iter(map.sizes.iter().rev());
        let tile = match &map.tensor_box {
            TensorBox::Tiled(sizes) => format!("box {:?}", Vec::from_iter(sizes.iter().rev())),
            TensorBox::Im2col { .. } => "im2col".to_owned(),
        };
        let (element, place, swizzle) = (map.element, self.view.place, map.swizzle);
        format!("<ptxgen.TensorMap of {element}{shape:?} on {place}, {tile}, swizzle {swizzle}>")
    }
}

/// Reads a list, and puts its innermost dimension first, as the driver has it.
fn inside_out<T: TryFrom<i128>>(keyword: &str, object: &Bound<'_, PyAny>) -> PyResult<Vec<T>> {
    let mut list = counts(keyword, object)?;
    list.reverse();
    Ok(list)
}

/// Reads a setting by its name. A number of bytes, such as 128, stands for `128B`, and 0 for none.
fn choice<T: FromStr + Default>(keyword: &str, given: Keyword<'_, '_>, cure: &str) -> PyResult<T> {
    let Some(object) = given else {
        return Ok(T::default());
    };
    let read = |word: &str| match word {
        "0" => Ok(T::default()),
        _ => (word.parse().or_else(|_| format!("{word}B").parse())).or(Err(cure)),
    };
    parse(keyword, &object.str()?.to_string_lossy(), read)
}

fn promotion(given: Keyword<'_, '_>) -> PyResult<L2Promotion> {
    match given.map(|it| count("l2_promotion", it)).transpose()? {
        None => Ok(L2Promotion::default()),
        Some(0u32) => Ok(L2Promotion::None),
        Some(64) => Ok(L2Promotion::Bytes64),
        Some(128) => Ok(L2Promotion::Bytes128),
        Some(256) => Ok(L2Promotion::Bytes256),
        Some(bytes) => Err(InvalidValueError::new_err(format!(
            "`l2_promotion` cannot be {bytes}: give 0, 64, 128 or 256"
        ))),
    }
}
