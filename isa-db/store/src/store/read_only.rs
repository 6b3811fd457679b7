//! SQLite's authorizer, which sqlx does not offer.

#![allow(unsafe_code, reason = "these calls go to SQLite's C interface")]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr;

use libsqlite3_sys as ffi;

use super::error::StoreError;
use super::session::Session;

/// The pragmas that describe the schema and set nothing, whatever their argument.
const DESCRIBING_PRAGMAS: &[&str] = &[
    "foreign_key_check",
    "foreign_key_list",
    "index_info",
    "index_list",
    "integrity_check",
    "quick_check",
    "table_info",
    "table_list",
    "table_xinfo",
];

/// Makes the connection refuse to compile anything but a query, or lifts that.
///
/// Opening it read-only would not do: that allows `ATTACH` and `VACUUM INTO`, which make files.
pub(super) fn allow_only_reading(session: &mut Session<'_>, only: bool) -> Result<(), StoreError> {
    let mut handle = session.runtime.block_on(session.connection.lock_handle())?;
    let authorizer = if only { Some(authorize as _) } else { None };
    // SAFETY: the handle is locked, and the authorizer has no state.
    unsafe {
        ffi::sqlite3_set_authorizer(handle.as_raw_handle().as_ptr(), authorizer, ptr::null_mut())
    };
    Ok(())
}

unsafe extern "C" fn authorize(
    _: *mut c_void,
    action: c_int,
    subject: *const c_char,
    _: *const c_char,
    _: *const c_char,
    _: *const c_char,
) -> c_int {
    let allowed = match action {
        ffi::SQLITE_SELECT | ffi::SQLITE_READ | ffi::SQLITE_FUNCTION | ffi::SQLITE_RECURSIVE => {
            true
        }
        ffi::SQLITE_PRAGMA if !subject.is_null() => {
            // SAFETY: for this action, SQLite passes the pragma's name as a C string.
            let name = unsafe { CStr::from_ptr(subject) }.to_bytes();
            DESCRIBING_PRAGMAS
                .iter()
                .any(|pragma| name.eq_ignore_ascii_case(pragma.as_bytes()))
        }
        _ => false,
    };
    if allowed {
        ffi::SQLITE_OK
    } else {
        ffi::SQLITE_DENY
    }
}
