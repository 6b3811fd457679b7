//! Where a page came from, in words that may be published.

/// An address or a file's name without what may be secret: a user, a password, a query, a fragment
/// and a path's parameters. Any other text stays as it is.
pub fn public_origin(origin: &str) -> String {
    let Some((scheme, rest)) = origin.split_once("://") else {
        // An address whose scheme is missing or mistyped still has `user:password@`. `C:\` is no user.
        if let Some((login, rest)) = origin.rsplit_once('@')
            && let Some((user, _)) = login.split_once(':')
            && !(user.len() == 1 && login[2..].starts_with(['/', '\\']))
            && !login.contains(' ')
        {
            return without_query(rest).to_owned();
        }
        // wget keeps an address's query in the name of the file that it saves.
        return match origin.split_once('?') {
            Some((name, query)) if query.contains('=') => name.to_owned(),
            _ => origin.to_owned(),
        };
    };
    format!("{scheme}://{}", without_query(without_user(rest)))
}

fn without_query(address: &str) -> &str {
    &address[..address.find(['?', '#', ';']).unwrap_or(address.len())]
}

/// Takes the user and the password from the part of an address that follows `://`.
fn without_user(rest: &str) -> &str {
    // Clients pass over further slashes before the host.
    let trimmed = rest.trim_start_matches('/');
    let authority = &trimmed[..trimmed.find(['/', '?', '#']).unwrap_or(trimmed.len())];
    let host = authority.rsplit('@').next().unwrap_or_default();
    let has_valid_port = host.ends_with(']')
        || host
            .rsplit_once(':')
            .is_none_or(|(_, port)| port.parse::<u16>().is_ok());
    // A password with an unescaped `/`, `?` or `#` ends the authority early, and reads as a port.
    let searched = if has_valid_port { authority } else { trimmed };
    match searched.rfind('@') {
        Some(at) => &trimmed[at + 1..],
        None => rest,
    }
}

#[cfg(test)]
mod tests {
    use super::public_origin;

    #[test]
    fn only_the_host_and_the_path_of_an_address_stay() {
        for (origin, public) in [
            ("http://u:pw@host/page?token=1#top", "http://host/page"),
            ("HTTPS://token@host:8080?a@b", "HTTPS://host:8080"),
            ("http://u:p@w@host/a@b;session=1", "http://host/a@b"),
            ("http://u:p/w?x@host/page", "http://host/page"),
            ("http:///u:pw@host/page", "http://host/page"),
            ("http://u:pw@[::1]/a@b", "http://[::1]/a@b"),
            ("file:///saved/index.html", "file:///saved/index.html"),
            ("u:pw@host/page?secret", "host/page"),
            ("http:/u:pw@host/page?secret", "host/page"),
            ("C:\\saved\\a@b.html", "C:\\saved\\a@b.html"),
            ("index.html?token=1", "index.html"),
            ("Is it NVIDIA's page? #2", "Is it NVIDIA's page? #2"),
        ] {
            assert_eq!(public_origin(origin), public);
        }
    }
}
