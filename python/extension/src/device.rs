//! Where a caller asks for a launch to run.

use ptxgen::launch::Place;
use pyo3::prelude::*;

use crate::errors::InvalidValueError;
use crate::frameworks::DEVICES;

/// What the keyword `device` says.
#[derive(Clone, Copy)]
pub enum Device {
    Exactly(Place),
    AnyGpu,
}

impl Device {
    pub fn read(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(
            match DEVICES
                .call(object.py(), "device_of", (object,))?
                .extract()?
            {
                (false, _) => Self::Exactly(Place::Host),
                (true, Some(gpu)) => Self::Exactly(Place::Gpu(gpu)),
                (true, None) => Self::AnyGpu,
            },
        )
    }

    pub fn place(self, py: Python<'_>) -> PyResult<Place> {
        match self {
            Self::Exactly(place) => Ok(place),
            Self::AnyGpu => Ok(Place::Gpu(DEVICES.call(py, "current_gpu", ())?.extract()?)),
        }
    }
}

/// The place that a launch's arrays and its keywords agree on, if any of them names one.
pub fn agreed_place(
    py: Python<'_>,
    of_arrays: Option<Place>,
    device: Option<Device>,
) -> PyResult<Option<Place>> {
    match (of_arrays, device) {
        (Some(Place::Host), Some(Device::AnyGpu)) => Err(InvalidValueError::new_err(
            "the arrays are on the CPU, and `device` or `stream` asks for a GPU",
        )),
        (Some(place), Some(Device::Exactly(other))) if place != other => {
            let message = format!("the arrays are on {place}, and `device` is {other}");
            Err(InvalidValueError::new_err(message))
        }
        (None, Some(device)) => device.place(py).map(Some),
        _ => Ok(of_arrays),
    }
}
