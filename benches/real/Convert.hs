{-# LANGUAGE OverloadedStrings #-}

-- Converts Markdown between pandoc's formats, so that much of pandoc runs.
import qualified Data.Text as Text
import qualified Data.Text.IO as Text
import Text.Pandoc

through :: Text.Text -> Pandoc -> PandocIO Pandoc
through name document = do
  ~(TextWriter write, _) <- getWriter name
  ~(TextReader parse, _) <- getReader name
  text <- write def document
  Text.length text `seq` parse def text

throughEach :: Pandoc -> PandocIO ()
throughEach document = mapM_ (\name -> through name document >>= through "markdown") formats
  where formats = ["html", "latex", "rst", "org", "mediawiki", "docbook", "textile", "commonmark"]

-- Each is a cost centre, and so has a call tree of its own.
fromHtml, fromLatex, fromRst, fromOrg, fromWiki, fromDocbook :: Pandoc -> PandocIO ()
fromHtml document = through "html" document >>= throughEach
fromLatex document = through "latex" document >>= throughEach
fromRst document = through "rst" document >>= throughEach
fromOrg document = through "org" document >>= throughEach
fromWiki document = through "mediawiki" document >>= throughEach
fromDocbook document = through "docbook" document >>= throughEach

main :: IO ()
main = do
  markdown <- Text.getContents
  runIOorExplode $ do
    setVerbosity ERROR
    document <- readMarkdown def {readerExtensions = pandocExtensions} markdown
    mapM_ ($ document) [fromHtml, fromLatex, fromRst, fromOrg, fromWiki, fromDocbook]
