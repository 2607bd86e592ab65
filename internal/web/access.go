package web

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"unrecall/internal/config"
)

// The roles.
const (
	requester = "requester"
	reviewer  = "reviewer"
)

const (
	sessionCookie = "unrecall_session"
	sessionLength = 12 * time.Hour
)

// caller is the authenticated person or app that made a request.
type caller struct {
	name  string
	roles []string
	// session is the value of the session cookie, if the caller signed in on the sign-in page.
	session string
}

func (c caller) has(role string) bool { return slices.Contains(c.roles, role) }

// identify authenticates a request. A bearer token works everywhere. The session cookie and the
// proxy's header work only for pages and not for the API, because a browser sends them
// automatically.
func (s *server) identify(c call) (caller, error) {
	if !c.api() {
		if name := s.proxied(c.Request); name != "" {
			return caller{name: name, roles: s.service.Config.HTTP.Proxy.Roles}, nil
		}
		if who, ok := s.resume(c.Request); ok {
			if ended, err := s.service.Casefile.SignedOut(c.Context(), who.session); err != nil {
				return caller{}, err
			} else if !ended {
				return who, nil
			}
		}
	}
	scheme, secret, _ := strings.Cut(c.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return caller{}, errNoToken
	}
	token, err := s.token(secret)
	return caller{name: token.Name, roles: token.Roles}, err
}

// token finds the configured token with this secret. It compares in constant time, so that the
// response time reveals nothing about any token.
func (s *server) token(secret string) (config.Token, error) {
	given := sha256.Sum256([]byte(strings.TrimSpace(secret)))
	var found config.Token
	for _, token := range s.service.Config.HTTP.Tokens {
		if known := sha256.Sum256([]byte(token.Token)); hmac.Equal(known[:], given[:]) {
			found = token
		}
	}
	if found.Token == "" {
		return found, errWrongToken
	}
	return found, nil
}

func peer(r *http.Request) netip.Addr {
	address, _ := netip.ParseAddrPort(r.RemoteAddr) // on an error the address is zero, and matches no proxy
	return address.Addr().Unmap().WithZone("")
}

func (s *server) fromProxy(r *http.Request) bool {
	proxy := s.service.Config.HTTP.Proxy
	return proxy != nil && slices.ContainsFunc(proxy.From, func(from string) bool {
		prefix, err := netip.ParsePrefix(from)
		return err == nil && prefix.Contains(peer(r))
	})
}

// proxied returns the user name that the single sign-on proxy put in its header. If the header
// appears twice, it returns "", because the client may have forged one of the values.
func (s *server) proxied(r *http.Request) string {
	if !s.fromProxy(r) {
		return ""
	}
	if names := r.Header.Values(s.service.Config.HTTP.Proxy.Header); len(names) == 1 {
		return names[0]
	}
	return ""
}

// session returns a new session cookie that expires at the Unix time ends. It is signed with the
// token, so every worker can verify it, and removing the token ends the session.
func session(token config.Token, ends int64) string {
	return signed(token, strconv.FormatInt(ends, 10)+"-"+rand.Text())
}

func signed(token config.Token, until string) string {
	mac := hmac.New(sha256.New, []byte(token.Token))
	mac.Write([]byte("session\x00" + token.Name + "\x00" + until))
	return until + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

func (s *server) resume(r *http.Request) (caller, bool) {
	cookie, err := r.Cookie(sessionCookie)
	if err != nil {
		return caller{}, false
	}
	until, _, _ := strings.Cut(cookie.Value, ".")
	seconds, _, _ := strings.Cut(until, "-")
	ends, err := strconv.ParseInt(seconds, 10, 64)
	if err != nil || time.Now().Unix() >= ends {
		return caller{}, false
	}
	var who caller
	for _, token := range s.service.Config.HTTP.Tokens {
		if token.Token != "" && hmac.Equal([]byte(cookie.Value), []byte(signed(token, until))) {
			who = caller{token.Name, token.Roles, cookie.Value}
		}
	}
	return who, who.session != ""
}

func (s *server) signIn(c call) error {
	if err := parseForm(c); err != nil {
		return err
	}
	token, err := s.token(c.PostFormValue("token"))
	if err != nil {
		return err
	}
	s.setSession(c, session(token, time.Now().Add(sessionLength).Unix()), int(sessionLength.Seconds()))
	return s.redirect(c, wanted(c))
}

func (s *server) signInPage(c call) error {
	return s.render(c, http.StatusOK, page{template: "sign-in", Title: "Sign in", Data: "/"})
}

// stillSignedIn answers the poll with which an open page notices that its session has ended, and
// then hides its personal data.
func stillSignedIn(c call) error {
	c.w.WriteHeader(http.StatusNoContent)
	return nil
}

func (s *server) signOut(c call) error {
	s.setSession(c, "", -1)
	if who, ok := s.resume(c.Request); ok {
		if err := s.service.Casefile.SignOut(c.Context(), who.session, time.Now().Add(sessionLength)); err != nil {
			return err
		}
	}
	return s.redirect(c, "/")
}

func (s *server) setSession(c call, value string, seconds int) {
	http.SetCookie(c.w, &http.Cookie{Name: sessionCookie, Value: value, Path: s.base + "/", MaxAge: seconds,
		HttpOnly: true, Secure: s.secure, SameSite: http.SameSiteLaxMode})
}

// wanted returns the page to go to after signing in. It is always a path on this site.
func wanted(c call) string {
	path := c.URL.EscapedPath()
	if c.Method == http.MethodPost {
		path = c.PostForm.Get("next")
	}
	if !strings.HasPrefix(path, "/cases/") && path != "/new" && path != "/forget" || strings.Contains(path, `\`) {
		return "/"
	}
	return path
}

// formToken returns the CSRF token for the caller's forms. It protects browsers that are too old to
// send the Origin or Sec-Fetch-Site header.
func (s *server) formToken(c call) (string, error) {
	key, err := s.service.Casefile.Ready(c.Context())
	if err != nil {
		return "", err
	}
	digest := key.Digest("form", c.name, c.session)
	return hex.EncodeToString(digest[:]), nil
}

func (s *server) checkForm(c call) error {
	if err := parseForm(c); err != nil {
		return err
	}
	want, err := s.formToken(c)
	if err == nil && !hmac.Equal([]byte(want), []byte(c.PostFormValue("form"))) {
		return errForged
	}
	return err
}

func parseForm(c call) error {
	if err := c.ParseForm(); err != nil {
		return unreadable(err)
	}
	return nil
}
