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

// caller is who was authenticated.
type caller struct {
	name  string
	roles []string
	// session is the cookie, for one who signed in with a token.
	session string
}

func (c caller) has(role string) bool { return slices.Contains(c.roles, role) }

// identify takes a bearer token anywhere. What a browser sends by itself counts on the pages alone.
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

// token finds the token with this secret, in a time that says nothing of any.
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
	address, _ := netip.ParseAddrPort(r.RemoteAddr) // the zero address is in no prefix
	return address.Addr().Unmap().WithZone("")
}

func (s *server) fromProxy(r *http.Request) bool {
	proxy := s.service.Config.HTTP.Proxy
	return proxy != nil && slices.ContainsFunc(proxy.From, func(from string) bool {
		prefix, err := netip.ParsePrefix(from)
		return err == nil && prefix.Contains(peer(r))
	})
}

// proxied is the person whom the sign-on proxy names. Of two headers, one would be the client's own.
func (s *server) proxied(r *http.Request) string {
	if !s.fromProxy(r) {
		return ""
	}
	if names := r.Header.Values(s.service.Config.HTTP.Proxy.Header); len(names) == 1 {
		return names[0]
	}
	return ""
}

// session is a cookie signed with the token itself, so that every worker knows it while the token lasts.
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

// stillSignedIn is what an open page asks, so that it shows nothing once its session has ended.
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

// wanted is the page to go to after signing in. It is always one of ours.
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

// formToken proves that a form came from one of our pages, in a browser too old to say where it is from.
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
