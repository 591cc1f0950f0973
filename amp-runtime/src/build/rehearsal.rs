//! Has a helper take each step with a new driver before the program does.
//!
//! What has passed is cached under the installed drivers, so later runs start no helper for it.

use serde::{Deserialize, Serialize};

use super::Failure;
use crate::cl::{DeviceAddress, PlatformAddress, Route};

/// Something that can kill or hang the process that first asks it of a driver.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Step {
    ListPlatforms(Route),
    ListDevices(PlatformAddress),
    Examine(DeviceAddress),
    /// Creating a context and a queue, if the device still has this name.
    Open(DeviceAddress, String),
}

/// Fails if the step killed or hung a helper.
pub(crate) fn rehearse(step: Step) -> Result<(), Failure> {
    #[cfg(target_os = "linux")]
    if !super::helper::has_passed(&step) {
        return super::helper::rehearse_listing(&step);
    }
    drop(step);
    Ok(())
}
