package main

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

const (
	cookieName = "shop_visitor"
	cookieLife = 30 * 24 * time.Hour
	// tokenLife is short because a token cannot be withdrawn. The page asks for another after a 401.
	tokenLife = 5 * time.Minute
)

// visitor is all that the page needs to call firstcome.
type visitor struct {
	API      string `json:"api"`
	Campaign string `json:"campaign"`
	Checkout string `json:"checkout"`
	User     string `json:"user"`
	Token    string `json:"token"`
}

func (s *shop) admitVisitor(w http.ResponseWriter, r *http.Request) {
	user := identify(w, r)
	claims := jwt.RegisteredClaims{
		Subject:   user,
		ExpiresAt: jwt.NewNumericDate(time.Now().Add(tokenLife)),
	}
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(s.secret))
	if err != nil {
		http.Error(w, "cannot sign a token", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	_ = json.NewEncoder(w).Encode(visitor{
		API:      s.apiURL,
		Campaign: s.campaign,
		Checkout: s.checkout.campaign,
		User:     user,
		Token:    token,
	})
}

// identify stands in for a login. Anyone can clear a cookie, so a real shop returns the id of an account here.
func identify(w http.ResponseWriter, r *http.Request) string {
	cookie, err := r.Cookie(cookieName)
	if err != nil {
		cookie = &http.Cookie{
			Name:     cookieName,
			Value:    rand.Text(),
			Path:     "/",
			MaxAge:   int(cookieLife.Seconds()),
			HttpOnly: true,
			SameSite: http.SameSiteLaxMode,
		}
		http.SetCookie(w, cookie)
	}
	// A user's name appears in events and exports, so it must not give away the cookie.
	digest := sha256.Sum256([]byte(cookie.Value))
	return fmt.Sprintf("visitor-%x", digest[:12])
}
