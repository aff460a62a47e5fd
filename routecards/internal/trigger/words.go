package trigger

import "strings"

// wordSet is words with white space on both sides of each. As a constant, it
// costs a hook nothing at start-up.
type wordSet string

func (s wordSet) has(word string) bool {
	for rest := string(s); word != ""; {
		at := strings.Index(rest, word)
		if at < 0 {
			break
		}
		if end := at + len(word); at > 0 && rest[at-1] <= ' ' && end < len(rest) && rest[end] <= ' ' {
			return true
		}
		rest = rest[at+1:]
	}
	return false
}

// How programs are run.
const (
	wrappers wordSet = ` sudo doas env time timeout nohup nice ionice stdbuf command exec xargs watch npx bunx uvx `
	shells   wordSet = ` sh bash zsh dash `
	// runners are the subcommands that run another program.
	runners wordSet = ` uv:run poetry:run pipenv:run pdm:run pipx:run bundle:exec npm:exec pnpm:exec pnpm:dlx yarn:dlx `
	// valued are the options, ahead of a subcommand, that take the next word.
	valued wordSet = ` sudo:-u sudo:-g sudo:-D doas:-u env:-u env:-C nice:-n timeout:-s timeout:-k watch:-n xargs:-I xargs:-n xargs:-P
		npx:-p git:-C git:-c go:-C make:-C make:-f npm:--prefix npm:-w pnpm:--filter pnpm:-F pnpm:-C pnpm:--dir yarn:--cwd
		kubectl:-n kubectl:--namespace kubectl:--context helm:-n docker:--context docker-compose:-f aws:--profile aws:--region `
	packageManagers wordSet = ` npm pnpm yarn bun `
)

// What is known of programs.
const (
	// routine commands run all day and change little, so only a rule names them.
	routine wordSet = ` ls cat cd pwd echo printf head tail wc grep egrep rg find sed awk sort uniq cut tr tee diff test true false
		which type file stat tree less more date sleep mkdir touch cp mv rm read set export source env time sudo xargs exec command
		git:status git:diff git:log git:show git:branch git:grep git:rev-parse git:ls-files `
	// broad programs do so many things that naming one alone says nothing.
	broad wordSet = ` git go make docker kubectl gh aws gcloud az cargo dotnet python node sh bash zsh `
	// english programs are more often meant as the word.
	english wordSet = ` make go find test cat head tail sort cut tee diff true false which type file stat tree less more date sleep touch
		read set export source time command exec echo just at install patch split join paste open kill watch wait yes top free host
		mount link sync service script screen code print write look last who id dig expand fold format convert import task env default
		help history log login mail man reset clear exit return let local shift trap alias strings size users groups see view edit `
	// tools are named by any rule that has one followed by a subcommand.
	tools wordSet = ` git go make npm pnpm yarn bun pip uv poetry cargo docker kubectl helm terraform gh brew apt apt-get bundle gem
		composer dotnet mvn gradle rails prisma goose alembic `
	subcommands wordSet = ` add amend apply audit bench build check checkout ci clean clone commit compose create delete deploy destroy dev
		down drop exec fetch fmt format generate get init install lint merge migrate mod plan prune publish pull push rebase release
		remove reset restart restore revert rm rollout run start stash switch sync tag test uninstall up update upgrade vet `
	// groups are the subcommands that have their own.
	groups wordSet = ` compose mod `
	// deeds are worth a card whichever program does them.
	deeds wordSet = ` deploy publish release migrate `
)

// The wording of rules.
const (
	// ruleCues make a sentence a rule wherever they stand, and ruleOpeners at the start of a clause.
	ruleCues    wordSet = ` never always don't dont avoid must mustn't should shouldn't instead prefer only banned forbidden `
	ruleOpeners wordSet = ` use run no stop not `
	// The next word after one of these may be a command.
	againstLeads wordSet = ` never not don't dont avoid no stop mustn't shouldn't instead rather `
	forLeads     wordSet = ` use using run running prefer always with via through `
	// timeLeads come before a deed: "before pushing".
	timeLeads wordSet = ` before after when `
	// fillers may stand between a lead and its command.
	fillers wordSet = ` ever use using run running call calling invoke do of than a plain raw bare directly `
	// closers may follow a program that has no operand.
	closers wordSet = ` for to in on here anymore again directly or and when unless because since instead at without `
	// gitTalk shows that "push" and "merge" are meant as git's.
	gitTalk wordSet = ` git main master trunk branch branches origin remote upstream pr prs commit commits rebase tags ci `
)

// chinese gives the words of a Chinese rule their English parts. Longer ones come first.
var chinese = [...]string{
	"而不是", " instead ", "不要", " never ", "不许", " never ", "不准", " never ", "不能", " never ", "不用", " never use ",
	"禁止", " never ", "严禁", " never ", "避免", " never ", "别", " never ", "必须", " always ", "一律", " always ",
	"总是", " always ", "统一", " always ", "使用", " use ", "改用", " use ", "用", " use ", "运行", " run ", "执行", " run ", "跑", " run ",
	"直接", " directly ", "再", " ever ", "或", " or ", "强制推送", " force-push ", "强推", " force-push ", "推送到", " push to ", "推到", " push to ",
	"推送", " push ", "提交前", " before commit ", "提交", " commit ", "部署", " deploy ", "发布", " release ",
}
